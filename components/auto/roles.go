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

// isAfterIcon reports whether e is within a part that goes by its icon.
func (t *table) isAfterIcon(e, top *element) bool {
	for up := e.parent; len(t.marks) > 0 && up != top && top.holds(up); up = up.parent {
		if t.markOf(up).kind == byIcon {
			return true
		}
	}
	return false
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

// A role says which part of a record an element is. Lists, examples and repairs all
// align records by it.
type role struct {
	key     string
	isNamed bool // it holds anywhere in the record, and not only among the same parent's children
}

// roleOf returns the role of an element within a part of a row.
func (t *table) roleOf(e, top *element) role {
	switch class := e.partName(); {
	case t.headers == nil && e.prev != nil && isLabelOf(e.prev, e):
		return role{e.prev.squashed(), true}
	case t.isCellOf(e, top):
		return role{t.columnKey(e), false}
	case t.markOf(e) != mark{}:
		return role{e.tag + t.markOf(e).key, false}
	case t.shared[class] || class != "" && t.isAfterIcon(e, top):
		return role{t.holderName(e, top) + "." + class, true}
	case class != "":
		return role{"." + class, true}
	}
	return role{e.tag, false}
}

// isCellOf reports whether e is a table's cell, or a box that is laid out as one.
func (t *table) isCellOf(e, top *element) bool {
	return isCell(e) || t.headers != nil && e.parent == top
}

// counterpart returns the element that is to other what e is to block, or nil.
func (t *table) counterpart(e, block, other *element) *element {
	if e == block {
		return other
	}
	own := t.roleOf(e, block)
	peers, candidates := block.descendants(), other.descendants()
	if block.isParentOf(e) && !own.isNamed {
		peers, candidates = block.children, other.children
	} else if !own.isNamed {
		around := t.counterpart(e.parent, block, other)
		if around == nil {
			return nil
		}
		peers, candidates = e.parent.children, around.children
	}
	isPeer := func(o, top *element) bool {
		if block.isStretch && block.isParentOf(e) && !own.isNamed && wrappedTag(o) != wrappedTag(e) {
			return false
		}
		return (o.tag == e.tag || isCell(e)) && o.struck == e.struck && t.roleOf(o, top) == own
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

// wrappedTag returns the tag of e's first child if e has no text of its own, and else "".
func wrappedTag(e *element) string {
	if e.ownSize > 0 || len(e.children) == 0 {
		return ""
	}
	return e.children[0].tag
}

// likeParts counts the siblings that only their place tells from a short value, itself included.
// It returns 0 for a value that goes by something else.
func (t *table) likeParts(e *element) int {
	const longest = 60 // beyond which they are paragraphs of one text
	if isCell(e) || e.prev != nil && isLabel(e.prev) || e.size() > longest || t.markOf(e).kind != unmarked || t.group.startsWith(e) {
		return 0
	}
	return count(nearSiblings(e), func(o *element) bool {
		isBuiltAlike := isLike(e, o) && slices.Equal(e.classes, o.classes) && o.partName() == e.partName()
		return isBuiltAlike && t.markOf(o).kind == unmarked && t.group.blockOf(o) == t.group.blockOf(e)
	})
}

// goesByShiftingPlace reports whether only their place tells a column's values from
// their siblings, of which some records have more than others.
func (t *table) goesByShiftingPlace(c *column) bool {
	counts := map[int]bool{}
	for _, e := range c.filled() {
		counts[t.likeParts(e)] = true
	}
	return c.others == nil && c.name == "" && !counts[0] && len(counts) > 1
}

// dropDoubtful empties the cells of a column that goes by a shifting place, in the records that
// have more or fewer such parts than an example's. Nothing tells which part is which there.
func (t *table) dropDoubtful(c *column, row int) {
	example := c.cells[row]
	// What starts a record or leads somewhere is seldom the part that is left out.
	isAlwaysThere := example.from == t.rows[row][0].from || example.links > 0
	canCount := t.group.blockOf(example.parent) >= 0
	if isAlwaysThere || !canCount || !t.goesByShiftingPlace(c) {
		return
	}
	c.hasGaps = true
	for i, e := range c.cells {
		if e != nil && t.likeParts(e) != t.likeParts(example) {
			c.cells[i] = nil
		}
	}
}
