package selector

import (
	"slices"
	"sort"
	"sync"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A documentCache keeps results for one document, so that looking
// outwards from each of many nodes does not cost the whole document each time.
// It lasts for one search, or is shared by the matches of a search that had more
// than manyBlocks, or that are the rows of a table, which :cell() lays out once.
type documentCache struct {
	mu    sync.Mutex // locked for a whole search
	order documentOrder
	steps map[*pathStep]*stepCache
	lines map[lineKey]lineResult
	cells map[sectionColumn]map[*html.Node]*html.Node // by row
}

const (
	manyBlocks = 64
	indexAfter = 8 // runs of a sideways step
)

type stepCache struct {
	runs    int
	indexes map[*html.Node][]xpathNode // the step's candidates, by parent or by document

	// The last run from this step to the end of its path.
	top          *html.Node
	first        bool
	from, result []xpathNode
}

// shareCache gives the matches of a search within a node their cache.
func shareCache(in Node, matches []Node) {
	cache := in.cache
	areRows := len(matches) > 1 && matches[0].tree != nil && matches[0].tree.DataAtom == atom.Tr
	if cache == nil && (len(matches) > manyBlocks || areRows) {
		cache = new(documentCache)
	}
	for i := 0; cache != nil && i < len(matches); i++ {
		matches[i].cache = cache
	}
}

// lockCache returns the cache for one search within n, locked.
func (n Node) lockCache() *documentCache {
	cache := n.cache
	if cache == nil {
		cache = new(documentCache)
	}
	cache.mu.Lock()
	return cache
}

func (d *documentCache) of(s *pathStep) *stepCache {
	if d.steps == nil {
		d.steps = map[*pathStep]*stepCache{}
	}
	if d.steps[s] == nil {
		d.steps[s] = &stepCache{indexes: map[*html.Node][]xpathNode{}}
	}
	return d.steps[s]
}

// wantsIndex counts a run of the step, and reports whether to use an index for it.
func (s *pathStep) wantsIndex(c evalContext, from xpathNode) bool {
	if !s.axis.sideways() || from.tree.Parent == nil {
		return false
	}
	if from.attr > 0 {
		return s.axis == followingAxis // the library would skip the element's content
	}
	cached := c.cache.of(s)
	cached.runs++
	return cached.runs > indexAfter && !s.usesTop
}

// fromIndex finds the nodes on a sideways axis by binary search.
func (s *pathStep) fromIndex(c evalContext, from xpathNode, limit int) []xpathNode {
	list, compare := s.index(c, from.tree), c.cache.order.compare
	if !s.axis.backward() {
		return list[sort.Search(len(list), func(i int) bool { return compare(list[i], from) > 0 && !from.contains(list[i]) }):]
	}
	end, _ := slices.BinarySearchFunc(list, from, compare)
	list = list[:end]
	if s.axis != precedingAxis {
		return list
	}
	// A node's ancestors come before it, but do not precede it.
	if limit > 0 {
		list = list[max(0, len(list)-limit-depth(from.tree)):]
	}
	for n := range from.tree.Ancestors() {
		if i, ok := slices.BinarySearchFunc(list, xpathNode{tree: n}, compare); ok {
			list = slices.Concat(list[:i], list[i+1:])
		}
	}
	return list
}

// index returns all that the step could select from n or from its siblings.
func (s *pathStep) index(c evalContext, n *html.Node) []xpathNode {
	within := n.Parent
	for (s.axis == followingAxis || s.axis == precedingAxis) && within.Parent != nil {
		within = within.Parent
	}
	indexes := c.cache.of(s).indexes
	list, ok := indexes[within]
	if !ok || s.usesTop {
		list = s.selectNodes(c, s.candidates, xpathNode{tree: within}, 0)
		indexes[within] = list
	}
	return list
}
