package auto

import (
	"cmp"
	"slices"
)

// holderName returns the mark or the name of the nearest element around e that has one
// of its own, within a part of a row, or "".
func (t *table) holderName(e, top *element) string {
	for up := e.parent; up != top && top.holds(up); up = up.parent {
		if name := cmp.Or(t.markOf(up).key, up.partName()); name != "" && name != e.partName() {
			return name
		}
	}
	return ""
}

// sharedClasses returns the classes that most records have in several of their parts,
// as one for a user's name may be on the author and on the last to reply.
func (t *table) sharedClasses() map[string]bool {
	uses, shared := map[string]int{}, map[string]bool{}
	for _, parts := range t.rows {
		first, again := map[string]*element{}, map[string]bool{}
		top := slices.MaxFunc(parts, func(a, b *element) int { return a.size() - b.size() })
		for _, e := range top.firstElements()[1:] {
			switch class := e.partName(); {
			case class == "" || again[class] || e.size() == 0:
			case first[class] == nil:
				first[class] = e
			case t.holderName(first[class], top) != t.holderName(e, top):
				again[class] = true
				uses[class]++
				shared[class] = 2*uses[class] > len(t.rows)
			}
		}
	}
	return shared
}

// counterpart returns the element that is to other what e is to block, or nil.
func (t *table) counterpart(e, block, other *element) *element {
	if e == block {
		return other
	}
	own, m := block, t.markOf(e)
	goesByPlace := m == mark{} && e.partName() == ""
	if goesByPlace && !block.isParentOf(e) {
		own = e.parent
	}
	around := t.counterpart(own, block, other)
	if around == nil {
		return nil
	}
	candidates, peers := around.descendants(), own.descendants()
	if goesByPlace {
		candidates, peers = around.children, own.children
	}
	isPeer := func(o, top *element) bool {
		switch {
		case goesByPlace && isCell(e):
			return isCell(o) && t.columnKey(o) == t.columnKey(e)
		case own.isStretch && goesByPlace && kindOfPart(o) != kindOfPart(e):
			return false
		}
		return isLike(e, o) && o.partName() == e.partName() && o.struck == e.struck && t.markOf(o) == m &&
			(!t.shared[e.partName()] || t.holderName(o, top) == t.holderName(e, block))
	}
	skip := count(peers, func(o *element) bool { return o.index < e.index && isPeer(o, block) })
	for _, o := range candidates {
		if isPeer(o, other) {
			if skip == 0 {
				return o
			}
			skip--
		}
	}
	return nil
}

// goesByShiftingPlace reports whether only their place tells a column's short values from
// their siblings, of which some records have more than others.
func (t *table) goesByShiftingPlace(c *column) bool {
	const longest = 60 // beyond which they are paragraphs of one text
	counts := map[int]bool{}
	for _, e := range c.filled() {
		if c.others != nil || c.name != "" || isCell(e) || e.size() > longest || t.markOf(e).kind != unmarked || t.group.startsWith(e) {
			return false
		}
		counts[count(nearSiblings(e), func(o *element) bool {
			return isLike(e, o) && slices.Equal(e.classes, o.classes) && o.partName() == e.partName() && t.markOf(o).kind == unmarked
		})] = true
	}
	return len(counts) > 1
}
