package auto

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// A record may be a block and the siblings after it, as a heading and its
// paragraphs are. If each has the same parts, a part is found by its place, as in
// "+ p + p". If one part is there in some records only, that moves the others. The
// siblings are then read as the children of one element, a stretch, which
// :until() stands for in a selector.

// rows returns the parts of some of the records: each block, then its tail or its stretch.
func (g *group) rows(sample []int) (rows [][]*element) {
	for _, i := range sample {
		rows = append(rows, g.parts(i))
	}
	if !partsMove(rows) && !partsDiffer(rows) && !slices.ContainsFunc(rows, hasSubheadings) {
		return rows
	}
	usual := map[partKind]bool{}
	for _, parts := range rows {
		for _, e := range parts[1:] {
			usual[partKind{tag: e.tag, class: e.mainClass()}] = true
		}
	}
	for row, i := range sample {
		rows[row] = []*element{g.blocks[i], g.stretchAfter(i, usual)}
	}
	return rows
}

// hasSubheadings reports whether a record's tail has sections, as a release in a changelog does.
func hasSubheadings(parts []*element) bool {
	return slices.ContainsFunc(parts[1:], func(e *element) bool { return isUnderSubheading(e, parts[0]) })
}

// A partKind tells the parts of a record apart, wherever they stand.
type partKind struct {
	tag, class string
	label      string
	wraps      string // the tag of its first child, if it has no text of its own
}

func kindOfPart(e *element) partKind {
	kind := partKind{tag: e.tag, class: e.mainClass(), label: ownLabel(e)}
	if e.ownSize == 0 && len(e.children) > 0 && kind.class == "" {
		kind.wraps = e.children[0].tag
	}
	return kind
}

// partsMove reports whether a kind of part is not always in the same place. It
// takes a class, or most of the records, to show that.
func partsMove(rows [][]*element) bool {
	places := map[partKind][]int{}
	for _, parts := range rows {
		seen := map[partKind]bool{}
		for place, e := range parts[1:] {
			if kind := kindOfPart(e); !seen[kind] && e.size()+e.images > 0 {
				seen[kind], places[kind] = true, append(places[kind], place)
			}
		}
	}
	for kind, all := range places {
		if (kind.class != "" || kind.label != "" || 2*len(all) >= len(rows)) && slices.Min(all) < slices.Max(all) {
			return true
		}
	}
	return false
}

// partsDiffer reports whether the tails have several parts, each of its own kind. A
// selector can then tell which is which, even where a later page lacks one.
func partsDiffer(rows [][]*element) bool {
	most := 0
	for _, parts := range rows {
		seen := map[partKind]bool{}
		for _, e := range parts[1:] {
			if e.size()+e.images == 0 {
				continue
			}
			if seen[kindOfPart(e)] || kindOfPart(e) == kindOfPart(parts[0]) {
				return false
			}
			seen[kindOfPart(e)] = true
		}
		most = max(most, len(seen))
	}
	return most > 1
}

// stretchAfter returns an element that holds the i'th block's tail, and any
// further siblings before the next block that are like the parts of other tails.
func (g *group) stretchAfter(i int, usual map[partKind]bool) *element {
	const mostParts = 100
	block, parts := g.blocks[i], slices.Clip(g.tails[i])
	last := g.parts(i)[len(parts)]
	for e := last.next; e != nil && len(parts) < mostParts && usual[partKind{tag: e.tag, class: e.mainClass()}]; e = e.next {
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

// tailOf returns the siblings after a row's block, in a stretch or not.
func tailOf(row []*element) []*element {
	if len(row) > 1 && row[1].isStretch {
		return row[1].children
	}
	return row[1:]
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
