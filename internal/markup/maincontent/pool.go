package maincontent

import "runtime"

// One page is read on each core, since more would finish no sooner and each needs
// buffers of its own. A sync.Pool would lose those to a crawl's frequent collections.
var (
	readers = make(chan struct{}, runtime.GOMAXPROCS(0))
	idle    = make(chan *Page, cap(readers))
)

// mostPooledNodes is the size of the largest Page that is worth keeping between calls.
const mostPooledNodes = 1 << 15

// takePage waits for an empty Page, which must be released.
func takePage() *Page {
	readers <- struct{}{}
	select {
	case p := <-idle:
		return p
	default:
		return new(Page)
	}
}

func (p *Page) release() {
	if cap(p.nodes) <= mostPooledNodes {
		p.reset()
		idle <- p
	}
	<-readers
}

// reset empties p, and lets go of the document.
func (p *Page) reset() {
	clear(p.nodes)
	clear(p.copies)
	clear(p.nameIndex)
	clear(p.groupIndex)
	clear(p.textIndex)
	clear(p.familySizes)
	*p = Page{
		nodes: p.nodes[:0], blocks: p.blocks[:0], totals: p.totals[:0], groups: p.groups[:0],
		tokens: p.tokens[:0], names: p.names[:0], refs: p.refs[:0], copies: p.copies[:0],
		nameIndex: p.nameIndex, groupIndex: p.groupIndex, textIndex: p.textIndex, familySizes: p.familySizes,
	}
}
