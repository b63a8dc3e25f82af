package page

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"time"

	"golang.org/x/net/html"

	"github.com/trawl/trawl/internal/markup/literal"
	"github.com/trawl/trawl/internal/memory"
)

const (
	maxAttrs     = 10_000      // in one tag
	maxBuildTime = time.Minute // some markup takes the parser quadratic time
)

// A tree is built in steps, for each of which there is room before it begins. A
// step is enough for any ordinary page: so many bytes for each of its own.
const (
	stepPerByte = 64
	minStep     = 16 << 10
	maxStep     = 16 << 20
)

var (
	errAttrLimit = fmt.Errorf("the page is past the limit of %d attributes in a tag", maxAttrs)
	errTimeLimit = errors.New("the page is past the limit of a minute for building its tree")
)

// builders admits one tree builder for each core. More would finish no sooner,
// and each holds several times its page in memory. It is not made on first use,
// which could be within one testing/synctest bubble and crash the next.
var builders = make(chan struct{}, runtime.GOMAXPROCS(0))

// A meter keeps the building of one page's tree within the limits, the memory
// budget and its context.
//
// The size of a tree does not follow from that of its page: the parser reopens
// every unclosed formatting element in each later block. So the meter feeds the
// parser a little at a time, keeps a cheap upper bound on what it has built, and
// measures the tree whenever that bound has grown by a step.
type meter struct {
	ctx      context.Context
	building bool // it holds one of the builders
	deadline time.Time
	tree     memory.Tree
	step     int64 // bytes that the tree may grow by before it is measured again
	finished int64 // bytes in the parts of the tree that are complete
	err      error

	// Of the part that is being built:
	text      string // yet to be read
	parser    parserView
	reads     int
	size      int64 // when it was last measured
	maxGrowth int64 // since then
}

// startMeter waits until there is a builder and room for text's tree. The meter must be stopped.
func startMeter(ctx context.Context, text string) *meter {
	m := &meter{ctx: ctx, deadline: time.Now().Add(maxBuildTime)}
	m.step = min(minStep+stepPerByte*int64(len(text)), maxStep)
	m.resume()
	m.makeRoom(0)
	return m
}

// stop gives back the builder, and the room that the tree did not need.
func (m *meter) stop() {
	m.pause()
	m.tree.Trim(m.ctx, m.finished)
}

func (m *meter) resume() {
	if m.building || m.err != nil {
		return
	}
	began := time.Now()
	select {
	case builders <- struct{}{}:
		m.building = true
	case <-m.ctx.Done():
	}
	m.deadline = m.deadline.Add(time.Since(began))
	m.err = context.Cause(m.ctx)
}

// pause lets another page be built, since that may be what frees the memory.
func (m *meter) pause() {
	if m.building {
		m.building = false
		<-builders
	}
}

// parse is html.Parse.
func (m *meter) parse(text string) (*html.Node, error) {
	return html.ParseWithOptions(m, m.begin(text))
}

// parseFragment is html.ParseFragment with scripts off. The nodes count as complete.
func (m *meter) parseFragment(text string, parent *html.Node) ([]*html.Node, error) {
	nodes, err := html.ParseFragmentWithOptions(m, parent, m.begin(text), html.ParseOptionEnableScripting(false))
	if err != nil {
		return nil, err
	}
	return nodes, m.finish(nodes...)
}

// parseLiteral is literal.Parse, whose tree follows from its tokens.
func (m *meter) parseLiteral(text string) (*html.Node, error) {
	var size int64
	z := newTokenizer(text)
	for kind := z.Next(); kind != html.ErrorToken && size <= memory.MaxTree; kind = z.Next() {
		if kind != html.EndTagToken {
			token := z.Token()
			size += memory.SizeOf(&html.Node{Data: token.Data, Attr: token.Attr})
		}
	}
	if errors.Is(z.Err(), errAttrLimit) {
		return nil, errAttrLimit
	}
	m.finished = size
	if err := m.resize(size); err != nil {
		return nil, err
	}
	return literal.Parse(text)
}

func (m *meter) begin(text string) html.ParseOption {
	m.text, m.size, m.maxGrowth = text, 0, 0
	return viewOption(&m.parser)
}

// finish counts nodes that are complete.
func (m *meter) finish(nodes ...*html.Node) error {
	for _, n := range nodes {
		m.finished += memory.TreeSize(n)
	}
	return m.resize(m.finished)
}

// Read gives the parser the next piece of the text.
func (m *meter) Read(p []byte) (int, error) {
	m.check()
	if m.err != nil {
		return 0, m.err
	}
	if m.text == "" {
		return 0, io.EOF
	}
	piece, tags := m.nextPiece(len(p))
	m.text = m.text[len(piece):]
	// Two bytes can be an attribute, and a text and a tag can each imply
	// elements and reopen the formatting ones.
	m.maxGrowth += int64(len(piece))*memory.AttrSize/2 + int64(tags)*4*(memory.NodeSize+m.parser.formattingSize())
	return copy(p, piece), nil
}

// nextPiece returns the text up to the next ">". That is slow, so a tree that is
// still far from the limit gets a few tags at once, though the formatting
// elements among them then count only from the next piece.
func (m *meter) nextPiece(limit int) (piece string, tags int) {
	if m.finished+m.size < maxStep {
		piece = m.text[:min(len(m.text), limit, 256)]
		return piece, strings.Count(piece, ">")
	}
	piece = m.text[:min(len(m.text), limit, 4<<10)]
	if end := strings.IndexByte(piece, '>'); end >= 0 {
		piece = piece[:end+1]
	}
	return piece, 1
}

func (m *meter) check() {
	m.reads++
	switch {
	case m.err != nil:
	case m.maxGrowth > max(m.step, min(m.size/2, 2*(memory.MaxTree-m.size))):
		m.size, m.maxGrowth = memory.TreeSize(m.parser.doc), 0
		m.makeRoom(m.finished + m.size)
	case m.reads%256 != 0:
	case m.parser.attrs.tooMany():
		m.err = errAttrLimit
	case time.Now().After(m.deadline):
		m.err = errTimeLimit
	default:
		m.err = context.Cause(m.ctx)
	}
}

// makeRoom reserves a tree of this size and its next step. The meter keeps any error.
func (m *meter) makeRoom(size int64) {
	_ = m.resize(max(size, min(size+m.step, memory.MaxTree)))
}

func (m *meter) resize(size int64) error {
	began := time.Now()
	m.err = m.tree.Resize(m.ctx, size, m.pause)
	m.deadline = m.deadline.Add(time.Since(began))
	m.resume()
	return m.err
}
