package selector

import (
	"slices"
	"sort"
	"sync"

	"golang.org/x/net/html"
)

// A memo keeps what selectors have learnt of one document, so that looking
// outwards from each of many nodes does not cost the whole document each time.
// It lasts for one search, or else is shared by the matches of a search that had
// more than manyBlocks.
type memo struct {
	sync.Mutex
	documentOrder
	legs  map[*leg]*legMemo
	facts map[fact]any
}

const (
	manyBlocks = 64
	longWalk   = 32   // nodes
	patience   = 2048 // the nodes of long walks that a step pays for before it makes lists
)

// share gives the matches of a search within a node their memo.
func share(in Node, matches []Node) {
	m := in.memo
	if m == nil && len(matches) > manyBlocks {
		m = new(memo)
	}
	for i := 0; m != nil && i < len(matches); i++ {
		matches[i].memo = m
	}
}

// A fact names the answer to a question about a node.
type fact struct {
	question *byte
	about    *html.Node
}

// remember returns a function like answer that calls it once for each node.
func remember[T any](answer func(*memo, *html.Node) T) func(*memo, *html.Node) T {
	question := new(byte)
	return func(m *memo, n *html.Node) T {
		if known, ok := m.facts[fact{question, n}]; ok {
			return known.(T)
		}
		value := answer(m, n)
		if m.facts == nil {
			m.facts = map[fact]any{}
		}
		m.facts[fact{question, n}] = value
		return value
	}
}

type legMemo struct {
	walked int
	lists  map[*html.Node][]place // all that the leg admits, by parent or by document

	// The last journey from this leg to the end of its route.
	top      *html.Node
	first    bool
	from, to []place
}

func (m *memo) of(l *leg) *legMemo {
	if m.legs == nil {
		m.legs = map[*leg]*legMemo{}
	}
	known := m.legs[l]
	if known == nil {
		known = new(legMemo)
		m.legs[l] = known
	}
	return known
}

// lookUp is [leg.walk] for a sideways axis, as part of a list that is made once.
func (l *leg) lookUp(c scope, from place, most int) []place {
	list := l.listAround(c, from.tree)
	if l.axis.backward() {
		list = list[:sort.Search(len(list), func(i int) bool { return c.compare(list[i], from) >= 0 })]
	} else {
		list = list[sort.Search(len(list), func(i int) bool { return c.compare(list[i], from) > 0 && !from.holds(list[i]) }):]
	}
	if l.axis != precedingAxis {
		return list
	}
	// A node's ancestors come before it, but do not precede it.
	if most > 0 {
		list = list[max(0, len(list)-most-depth(from.tree)):]
	}
	for n := range from.tree.Ancestors() {
		if i, ok := slices.BinarySearchFunc(list, place{tree: n}, c.compare); ok {
			list = slices.Concat(list[:i], list[i+1:])
		}
	}
	return list
}

func (l *leg) listAround(c scope, n *html.Node) []place {
	all, around := *l, n.Parent
	if all.axis = childAxis; l.axis == followingAxis || l.axis == precedingAxis {
		for all.axis = descendantAxis; around.Parent != nil; {
			around = around.Parent
		}
	}
	known := c.of(l)
	list, ok := known.lists[around]
	if !ok {
		if list = all.walk(c, place{tree: around}, 0); known.lists == nil {
			known.lists = map[*html.Node][]place{}
		}
		known.lists[around] = list
	}
	return list
}
