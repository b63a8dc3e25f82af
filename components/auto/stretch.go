package auto

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// A record may be a block and the siblings after it, as a heading and its paragraphs
// are. Those siblings are read as the children of one element, a stretch, which
// :until() stands for in a selector.

// rows returns the parts of some of the records: each block and, if any has a tail, its stretch.
func (g *group) rows(sample []int) (rows [][]*element) {
	usual := map[partKind]bool{}
	for _, i := range sample {
		for _, e := range g.tails[i] {
			usual[kindOfPart(e)] = true
		}
	}
	for _, i := range sample {
		row := []*element{g.blocks[i]}
		if len(usual) > 0 {
			row = append(row, g.stretchAfter(i, usual))
		}
		rows = append(rows, row)
	}
	return rows
}

type partKind struct{ tag, class string }

func kindOfPart(e *element) partKind { return partKind{e.tag, e.mainClass()} }

// stretchAfter returns an element that holds the i'th block's tail, and any
// further siblings before the next block that are like the parts of other tails.
func (g *group) stretchAfter(i int, usual map[partKind]bool) *element {
	const mostParts = 100
	block, parts := g.blocks[i], slices.Clip(g.tails[i])
	last := g.parts(i)[len(parts)]
	for e := last.next; e != nil && len(parts) < mostParts && usual[kindOfPart(e)]; e = e.next {
		if g.startsWith(e) || headsAnother(e, block) {
			break
		}
		parts, last = append(parts, e), e
	}
	return &element{
		doc: block.doc, node: new(html.Node), isStretch: true, parent: block.parent, prev: block, next: last.next, children: parts,
		index: block.end - 1, end: last.end, depth: block.depth - 1, from: block.to, to: last.to,
	}
}

// isParentOf reports whether a child is one of e's, which may be a stretch.
func (e *element) isParentOf(child *element) bool {
	return child.parent == e || e.isStretch && child.parent == e.parent && e.holds(child) && child != e.prev
}

// until returns the start of a selector for the stretches. They end at the next
// block, or at whatever else follows one, such as a heading or a pager.
func (t *table) until() string {
	isInStretch := func(c chain) bool {
		return slices.ContainsFunc(t.rows, func(row []*element) bool { return slices.ContainsFunc(row[1].children, c.matches) })
	}
	ends := []chain{t.group.each().chain[:1]}
	if isInStretch(ends[0]) {
		ends[0] = t.group.each().chain
	}
	for _, row := range t.rows {
		after := row[1].next
		if after == nil || slices.ContainsFunc(ends, func(c chain) bool { return c.matches(after) }) {
			continue
		}
		// A bare tag, which a later page may have within a record, is the last resort.
		names := compounds(after, "")
		if !after.isHeading() {
			names = append(names[1:], names[0])
		}
		if i := slices.IndexFunc(names, func(name compound) bool { return !isInStretch(chain{name}) }); i >= 0 {
			ends = append(ends, chain{names[i]})
		}
	}
	if slices.ContainsFunc(ends[1:], func(end chain) bool { return every(t.group.blocks, end.matches) }) {
		ends = ends[1:]
	}
	var list []string
	for _, end := range ends {
		list = append(list, end.String())
	}
	return ":until(" + strings.Join(list, ", ") + ") "
}

// isBeforeStretch reports whether e is the block that one of the goal's stretches
// follows, which a selector for them does not see.
func (g goal) isBeforeStretch(e *element) bool {
	return slices.ContainsFunc(g.blocks, func(block *element) bool { return block.isStretch && block.prev == e })
}

// canCount reports whether e's place among its siblings says which it is. That
// of a stretch's part also counts the parts of earlier records.
func (g goal) canCount(e *element) bool {
	return g.blocks == nil || !g.blocks[0].isStretch || e.parent != nil && !g.isScope(e.parent)
}

// laterParts returns the way to name a part of a stretch that has others with its tag
// before it, as "p ~ p" does. The first match is then the one in its place.
func (g goal) laterParts(e *element, combinator string) []compound {
	earlier := func(o *element) int {
		at := slices.IndexFunc(g.blocks, func(stretch *element) bool { return stretch.isParentOf(o) })
		if at < 0 {
			return 0
		}
		return count(g.blocks[at].children, func(part *element) bool { return part.tag == o.tag && part.index < o.index })
	}
	if g.canCount(e) || earlier(e) == 0 || earlier(e) > maxTail {
		return nil
	}
	n, tag := earlier(e), e.ownSteps()[0]
	test := func(o *element) bool { return tag.test(o) && earlier(o) >= n }
	return []compound{{[]step{{css: strings.Repeat(tag.css+" ~ ", n) + tag.css, cost: costPositional, test: test}}, combinator, e}}
}
