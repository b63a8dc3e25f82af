package maincontent

import "runtime"

// idle has Pages whose buffers wait to be reused. A sync.Pool would lose them to
// a crawl's frequent collections.
var idle = make(chan *Page, 2*runtime.GOMAXPROCS(0))

// takePage returns an empty Page.
func takePage() *Page {
	select {
	case p := <-idle:
		return p
	default:
		return new(Page)
	}
}

// release keeps p for another page, unless it is unusually large or enough are kept.
func (p *Page) release() {
	const mostNodes = 1 << 15
	if cap(p.nodes) > mostNodes {
		return
	}
	p.reset()
	select {
	case idle <- p:
	default:
	}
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
