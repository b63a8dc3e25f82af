package auto

import (
	"cmp"
	"slices"
)

// A shape is the kinds of element that a record is made of.
type shape map[shapePart]bool

type shapePart struct{ parent, tag, kind string }

func shapeOf(parts ...*element) shape {
	s := shape{}
	for _, part := range parts {
		for _, e := range part.firstElements() {
			// What a search engine highlights is content, not structure.
			isHighlight := e != part && e.parent.ownSize > 0 && len(e.children) == 0 && (isEmphasis(e) || e.is("font", "span") && e.parent.ownSize > 3*e.size())
			if !isHighlight && (e.size() > 0 || e.images > 0) {
				s[shapePart{e.parent.tag, e.tag, cmp.Or(e.mainClass(), e.attr("size"), e.attr("colspan"), e.attr("cellpadding"))}] = true
			}
		}
	}
	return s
}

// likeness is the mean share of their parts that neighbouring records have in common.
func likeness(shapes []shape) float64 {
	sum := 0.0
	for i, s := range shapes[1:] {
		sum += overlap(s, shapes[i])
	}
	return sum / float64(len(shapes)-1)
}

// areTypedAlike reports whether the blocks are bullets, rows or paragraphs that
// follow each other, with as many cells and links. People who type those wrap
// their words in other markup each time, so that shapes say little.
func (g *group) areTypedAlike() bool {
	places := spread(len(g.blocks), maxRows)
	model := g.blocks[len(g.blocks)/2]
	fitting := count(places, func(i int) bool { return len(g.tails[i]) == 0 && isTypedLike(g.blocks[i], model) })
	return 10*fitting >= 9*len(places)
}

func isTypedLike(e, model *element) bool {
	const mostTyped = 10 // elements that people wrap their words in
	if len(model.descendants()) > mostTyped && 3*len(e.descendants()) < len(model.descendants()) {
		return false
	}
	hasWords := e.size() > e.linkSize
	return e.is("li", "p", "tr") && e.tag == model.tag && e.links > 0 && e.links == model.links && e.images == model.images &&
		hasWords == (model.size() > model.linkSize) && (e.tag != "tr" || len(e.children) == len(model.children)) &&
		e.size() < 8*model.size() && model.size() < 8*e.size() && e.parent == model.parent
}

// usualShape returns the parts that most of the blocks have.
func usualShape(blocks []*element) shape {
	places := spread(len(blocks), 24)
	holders := map[shapePart]int{}
	for _, i := range places {
		for part := range shapeOf(blocks[i]) {
			holders[part]++
		}
	}
	usual := shape{}
	for part, n := range holders {
		if 10*n > 6*len(places) {
			usual[part] = true
		}
	}
	return usual
}

// lookalikes returns the blocks without those that only stand among them, such
// as a header or a pager, and with the neighbours that only lack a badge or the like.
func lookalikes(blocks []*element) (kept []*element) {
	const mostBlocks = 2000 // in a longer list, a few strays are not worth the time
	if len(blocks) < 3 || len(blocks) > mostBlocks {
		return blocks
	}
	m := newModel(blocks)
	for _, parent := range parents(blocks) {
		for _, e := range parent.children {
			switch {
			case m.admits(e, hasElement(blocks, e)):
				kept = append(kept, e)
			case len(e.children) == 1 && blocks[0].index < e.index && e.index < blocks[len(blocks)-1].index && m.admits(e.children[0], false):
				kept = append(kept, e.children[0]) // a record that is indented
			}
		}
	}
	slices.SortFunc(kept, byIndex)
	return slices.Compact(kept)
}

// withReplies returns the bodies of some comments and of all the replies within them, if there
// are any, and else the blocks. A comment's own element would hold its replies' values too.
func withReplies(blocks []*element) []*element {
	if len(blocks) == 0 || blocks[0].mainClass() == "" {
		return blocks
	}
	var bodies []*element
	for _, block := range blocks {
		for _, e := range block.subtree() {
			if !isLike(e, blocks[0]) {
				continue
			}
			at := slices.IndexFunc(e.children, func(child *element) bool { return child.size() > 0 })
			if at < 0 || bodies != nil && (!isLike(e.children[at], bodies[0]) || bodies[len(bodies)-1].holds(e)) {
				return blocks
			}
			bodies = append(bodies, e.children[at])
		}
	}
	if len(bodies) <= len(blocks) || bodies[0].mainClass() == "" || len(bodies[0].descendants()) < 4 {
		return blocks
	}
	return bodies
}

// A model is what the blocks of a list are usually like.
type model struct {
	example  *element
	shape    shape
	hasLinks bool
	cells    int // of each row, if they are rows of a table of data
}

func newModel(blocks []*element) model {
	m := model{example: blocks[len(blocks)/2], shape: usualShape(blocks)}
	if m.example.tag == "tr" { // the one in the middle may have a cell that spans
		m.example = slices.SortedStableFunc(slices.Values(blocks), func(a, b *element) int { return len(a.children) - len(b.children) })[len(blocks)/2]
	}
	m.hasLinks = 10*count(blocks, func(e *element) bool { return e.links > 0 }) > 7*len(blocks)
	n := len(m.example.children)
	if m.example.tag == "tr" && (n > 3 || headersOf(blocks[0]) != nil) && 10*count(blocks, func(e *element) bool { return len(e.children) == n }) > 8*len(blocks) {
		m.cells = n
	}
	return m
}

// admits reports whether e is one of the list's records. One that was not taken
// for a block so far has to show more.
func (m model) admits(e *element, isBlock bool) bool {
	if e.tag != m.example.tag {
		return false
	}
	if isHeaderRow(e) && (!m.hasLinks || !isBlock || every(e.children, isHeaderCell)) {
		return false
	}
	if m.cells > 0 { // a row is a record by its cells, whatever they hold
		return e.size() > 0 && (len(e.children) == m.cells || 2*len(e.children) > m.cells && (isBlock || e.width() == m.cells && e.children[0].size() > 0))
	}
	class := m.example.mainClass()
	isOtherKind := class != "" && e.mainClass() != "" && !e.hasClass(class) && len(m.shape) > 3
	if !isOtherKind && (isTypedLike(e, m.example) || m.isTextBullet(e)) {
		return true
	}
	lacksLink := m.hasLinks && e.links == 0
	if !isBlock && (len(m.shape) < 3 || lacksLink) {
		return false
	}
	own := shapeOf(e)
	shared := float64(common(own, m.shape))
	ofUsual, ofOwn := shared/float64(max(len(m.shape), 1)), shared/float64(max(len(own), 1))
	if class != "" && class == e.mainClass() && !lacksLink && ofUsual >= 0.35 {
		return true
	}
	return ofUsual >= 0.75 && ofOwn >= 0.4 || len(m.shape) < 2
}

// isTextBullet reports whether e is a bullet in a list that is mostly text, where it is
// one of the records even without the link that the others have.
func (m model) isTextBullet(e *element) bool {
	size := m.example.size()
	return e.tag == "li" && m.example.images == 0 && 4*m.example.linkSize < size && e.size() < 3*size && size < 3*e.size()
}
