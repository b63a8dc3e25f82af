package browser

import (
	"cmp"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/chromedp"
)

// keepRows puts into now the rows of before that a list has since dropped from
// its top. A long list often draws only the rows in view, so that it is whole
// only across the views of a scroll, each of which overlaps the last.
func keepRows(before, now *node) {
	if before.frame != nil && now.frame != nil {
		keepRows(before.frame, now.frame)
	}
	old, current := rowsOf(before), rowsOf(now)
	if at, dropped := droppedRows(old, current); len(dropped) > 0 {
		now.children, now.merged = slices.Concat(current[:at], dropped, current[at:]), true
		return
	}
	byID := make(map[cdp.BackendNodeID]*node, len(before.children))
	for _, c := range before.children {
		byID[c.id] = c
	}
	for i, c := range now.children {
		was := byID[c.id]
		if was == nil && i < len(before.children) && before.children[i].name == c.name {
			was = before.children[i] // drawn anew in the same place
		}
		if was != nil {
			keepRows(was, c)
		}
	}
}

// rowsOf returns the elements in n that have content, in reading order, which a
// list that recycles its elements does not keep them in.
func rowsOf(n *node) []*node {
	var rows []*node
	for _, c := range n.children {
		if c.kind == chromedp.NodeTypeElement && c.content != 0 && c.name != "script" && c.name != "style" {
			rows = append(rows, c)
		}
	}
	if !n.merged {
		slices.SortStableFunc(rows, func(a, b *node) int { return cmp.Or(cmp.Compare(a.top, b.top), cmp.Compare(a.left, b.left)) })
	}
	return rows
}

// droppedRows returns the rows of old that come before all of current but its
// first few, a heading that stays. It returns none unless the two overlap.
func droppedRows(old, current []*node) (heading int, dropped []*node) {
	heading = commonRun(old, current)
	old, current = old[heading:], current[heading:]

	// The first rows may have changed since, so any of a few may be the anchor.
	const tries = 4
	for skipped := range min(tries, len(current)) {
		anchor, longest := 0, 0
		for i := range old {
			if run := commonRun(old[i:], current[skipped:]); run > 0 && run >= longest {
				anchor, longest = i, run
			}
		}
		if longest == 0 {
			continue
		}
		if anchor > skipped && isList(old[:anchor-skipped], old[anchor], current) {
			return heading, old[:anchor-skipped]
		}
		break
	}
	return 0, nil
}

func commonRun(a, b []*node) (n int) {
	for n < min(len(a), len(b)) && a[n].content == b[n].content {
		n++
	}
	return n
}

// isList tells rows that have left a list from a spinner that has gone, from the
// cells of a row that is used again, and from rows that have only moved.
func isList(dropped []*node, anchor *node, current []*node) bool {
	shown := make(map[uint64]bool, len(current))
	for _, row := range current {
		shown[row.content] = true
	}
	return slices.ContainsFunc(dropped, func(row *node) bool {
		return !shown[row.content] && row.name == anchor.name && sharesClass(row, anchor) && (row.top != anchor.top || row.left == anchor.left)
	})
}

func sharesClass(a, b *node) bool {
	ofA, ofB := strings.Fields(a.attr("class")), strings.Fields(b.attr("class"))
	return len(ofA)+len(ofB) == 0 || slices.ContainsFunc(ofA, func(class string) bool { return slices.Contains(ofB, class) })
}

// lostTexts counts the texts of before that now lacks.
func lostTexts(before, now *node) int {
	lost := map[uint64]bool{}
	before.walk(func(n *node) {
		if n.kind == chromedp.NodeTypeText && n.content != 0 {
			lost[n.content] = true
		}
	})
	now.walk(func(n *node) { delete(lost, n.content) })
	return len(lost)
}
