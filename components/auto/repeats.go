package auto

import (
	"cmp"
	"slices"
)

// A group is elements that one piece of a template has made: the blocks of a
// list, if it is one.
type group struct {
	blocks []*element
	// tails are the siblings after each block that belong to it, as a dd does to its dt.
	tails  [][]*element
	sizes  []int // of the text of each block with its tail
	score  float64
	chosen *choice // the selector for the blocks, once [group.each] has found it
}

// A pathID stands for the way from the top of the page down to an element.
type pathID int

// paths numbers each element's path. A strict path tells elements apart by their
// classes too.
func (d *document) paths(strict bool) []pathID {
	type key struct {
		parent    pathID
		tag, kind string
		column    int
	}
	ids := make([]pathID, len(d.elements))
	known := map[key]pathID{}
	for _, e := range d.elements[1:] {
		k := key{parent: ids[e.parent.index], tag: e.tag}
		if strict {
			k.kind = cmp.Or(e.mainClass(), e.partID(), e.attr("size"), e.attr("colspan"))
			if e.tag == "td" {
				k.column = e.column
			}
		}
		if known[k] == 0 {
			known[k] = pathID(len(known) + 1)
		}
		ids[e.index] = known[k]
	}
	return ids
}

// repeats returns every set of two or more elements that have a path in common
// and hold something alike, both across the page and within one part of it.
func (d *document) repeats() (sets [][]*element) {
	seen := map[[4]int]bool{}
	isNew := func(set []*element) bool {
		id := [4]int{len(set), set[0].index, set[len(set)-1].index}
		for _, e := range set {
			id[3] += e.index
		}
		was := seen[id]
		seen[id] = true
		return !was
	}
	for _, set := range d.byPath() {
		// The blocks are the largest elements that keep the members apart.
		for above := parents(set); len(set) > 1; set, above = above, parents(above) {
			if len(above) == len(set) {
				continue
			}
			if !isNew(set) {
				break
			}
			sets = append(sets, set)
			for _, part := range largestParts(set) {
				if isNew(part) {
					sets = append(sets, part)
				}
			}
		}
	}
	return sets
}

// byPath returns the sets of two or more elements that show something and have a path
// in common: first a strict one, and then any.
func (d *document) byPath() (all [][]*element) {
	for _, strict := range []bool{true, false} {
		ids := d.paths(strict)
		sets := make([][]*element, slices.Max(ids)+1)
		for _, e := range d.elements[1:] {
			if e.size() > 0 || e.images > 0 {
				sets[ids[e.index]] = append(sets[ids[e.index]], e)
			}
		}
		all = append(all, slices.DeleteFunc(sets, func(set []*element) bool { return len(set) < 2 })...)
	}
	return all
}

func parents(set []*element) (above []*element) {
	for _, e := range set {
		if len(above) == 0 || above[len(above)-1] != e.parent {
			above = append(above, e.parent)
		}
	}
	return above
}

// largestParts splits a set at each level where its members' ancestors differ,
// and returns the part with the most text from each split.
func largestParts(set []*element) (parts [][]*element) {
	ancestors, splits := slices.Clone(set), len(set)
	for splits > 1 {
		var best []*element
		runs, start, size, bestSize := 0, 0, 0, -1
		for i := range ancestors {
			ancestors[i] = ancestors[i].parent
		}
		for i, e := range set {
			size += e.size()
			if i+1 < len(set) && ancestors[i+1] == ancestors[i] {
				continue
			}
			if i > start && size > bestSize {
				best, bestSize = set[start:i+1], size
			}
			runs, start, size = runs+1, i+1, 0
		}
		if runs < splits && runs > 1 && best != nil {
			parts = append(parts, best)
		}
		splits = runs
	}
	return parts
}

// maxTail is the most siblings after a block that can belong to it.
const maxTail = 12

func newGroup(blocks []*element) *group {
	g := &group{blocks: blocks, tails: make([][]*element, len(blocks)), sizes: make([]int, len(blocks))}
	longest, isHeading := 0, headingsAmong(blocks)
	for i, block := range blocks {
		var following *element
		limit := longest // nothing marks the end of the last tail
		if i+1 < len(blocks) && blocks[i+1].parent == block.parent {
			following, limit = blocks[i+1], maxTail
		}
		end, stop := block.to, block.next
		for ; stop != nil && stop != following && len(g.tails[i]) < limit; stop = stop.next {
			if sameOutline(stop, block) || isHeading(stop) || headsAnother(stop, block) {
				break
			}
			g.tails[i] = append(g.tails[i], stop)
			end = stop.to
		}
		if stop != nil && (stop == following || isHeading(stop)) {
			end = stop.from // with the bare text before it
			longest = len(g.tails[i])
		}
		g.sizes[i] = end - block.from
	}
	return g
}

// headsAnother reports whether a sibling after a block is the heading of something
// else. A record's own heading comes before its text, or is a lesser one.
func headsAnother(e, block *element) bool {
	const longestLeadIn = 40 // such as a date or a number
	switch {
	case !e.isHeading():
		return false
	case block.isHeading():
		return e.tag <= block.tag
	case isLike(e, block.prev) && isDayHeading(block.prev):
		return true
	}
	return e.from-block.from > longestLeadIn || isRemark(block)
}

// ownHeadings returns the heading that each block has among the siblings before it,
// or nil if some have none. The records then start at those, and not at the blocks.
func (g *group) ownHeadings() (headings []*element) {
	if len(g.blocks) < 3 || holdsHeading(g.blocks[0]) {
		return nil
	}
	var gaps []int
	for _, block := range g.blocks {
		e, gap := block.prev, 0
		for e != nil && !e.isHeading() && !g.startsWith(e) && gap < maxTail {
			e, gap = e.prev, gap+1
		}
		if e == nil || !e.isHeading() || headings != nil && !isLike(e, headings[0]) {
			return nil
		}
		headings, gaps = append(headings, e), append(gaps, gap)
	}
	if isDayHeading(headings[0]) {
		return nil // a later page may have several records on a day
	}
	// With a heading after the last block too, the first may be that of the whole list.
	if slices.ContainsFunc(g.tails[len(g.tails)-1], holdsHeading) && (gaps[0] == 0 || gaps[0] != median(gaps)) {
		return nil
	}
	return headings
}

func holdsHeading(e *element) bool {
	return slices.ContainsFunc(e.firstElements(), (*element).isHeading)
}

// sameOutline reports whether two siblings look like two records, rather than
// two parts of one.
func sameOutline(a, b *element) bool {
	if a.tag != b.tag || len(a.children) != len(b.children) || a.is("a") {
		return false
	}
	isBuiltAlike := a.links == b.links && a.end-a.index == b.end-b.index
	if a.mainClass() != b.mainClass() {
		return a.is("tr") && len(a.children) > 1 && a.links > 0 && a.links == b.links // as striped rows are
	}
	return a.mainClass() != "" && !a.is("tr") || isBuiltAlike
}

// parts returns the i'th block and its tail.
func (g *group) parts(i int) []*element { return append([]*element{g.blocks[i]}, g.tails[i]...) }
