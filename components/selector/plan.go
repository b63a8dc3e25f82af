package selector

import (
	"math"
	"math/bits"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/trawl/trawl/internal/markup/readable"
)

// A plan is CSS, or a plain XPath path, as chains of steps. It is run in one
// walk down the tree that tracks, a bit for each, the steps that the next node
// may match. So matches come in document order and once each, the walk skips
// what cannot match, and no node is visited twice.
type plan struct {
	steps []step
	// The steps that begin and that end a chain, and those with each relation.
	first, last uint64
	related     [relations]uint64

	inTemplates uint64 // the steps that come after one named template

	beside   []chain  // the CSS chains that start with ~
	until    *step    // if the CSS starts with :until(), what ends the siblings that it reads
	column   column   // if the CSS starts with :cell(), that cell's
	cached   bool     // some step has a treeTest, or searches siblings outside the walk
	self     []output // what to take from the starting node itself
	counters int      // steps that test a position
	texts    bool     // some step matches text nodes
}

const (
	maxSteps    = 64
	maxCounters = 8
)

// A relation says where a step's node lies from the node of the step before.
type relation uint8

const (
	descendant relation = iota
	child
	nextSibling
	laterSibling
	relations
)

type test func(*html.Node) bool

// A step matches a node by its name and tests. Its position, if XPath asks for
// one, is counted among the siblings that pass the name and before.
type step struct {
	relation  relation
	name      string // any element when empty
	anyCase   bool   // it is CSS
	text      bool   // it matches text nodes, not elements
	before    []test
	positions []positionTest
	needsSize bool // one of those needs to know how many there are
	limit     int  // if not zero, no later position matches
	counter   int
	nearest   bool // of the later siblings, only the first that passes before
	after     []test
	treeTests []treeTest // in CSS, all the tests that read more than a name and attributes
	words     []string   // the tests need each in one of the node's attribute values
	reads     treeParts  // what they look at, beside its name and attributes

	// outside, in CSS, is the chain up to the step before. Those steps may lie at
	// or above the starting node, where the walk does not go.
	outside chain
	output  output // for the step that ends a chain
}

// An output says what a matched node yields: itself, unless a field is set.
type output struct {
	attr    string
	anyCase bool
	ownText bool

	orWithin  bool // the attribute is also taken from each element within it
	textNodes bool // see Node.textNodes
}

// add appends a chain, and reports whether there was room for it.
func (p *plan) add(chain []step, out output) bool {
	if len(chain) == 0 {
		if !slices.Contains(p.self, out) {
			p.self = append(p.self, out)
		}
		return true
	}
	chain[len(chain)-1].output = out
	p.first |= 1 << len(p.steps)
	afterTemplate := false
	for _, s := range chain {
		if afterTemplate {
			p.inTemplates |= 1 << len(p.steps)
		}
		afterTemplate = afterTemplate || s.name == "template"
		p.cached = p.cached || s.treeTests != nil || s.anyCase && s.relation == laterSibling
		if s.positions != nil {
			s.counter = p.counters
			p.counters++
		}
		p.texts = p.texts || s.text
		p.related[s.relation] |= 1 << len(p.steps)
		p.steps = append(p.steps, s)
	}
	p.last |= 1 << (len(p.steps) - 1)
	return len(p.steps) <= maxSteps && p.counters <= maxCounters
}

func (p *plan) search(in Node, yield func(Node) bool) {
	start := in.tree
	var cache *documentCache
	if p.cached {
		cache = in.lockCache()
		defer cache.mu.Unlock()
	}
	if p.column != (column{}) {
		if start = cache.cellOf(start, p.column); start == nil {
			return
		}
	}
	for _, out := range p.self {
		if !out.emit(start, yield) {
			return
		}
	}
	if p.until != nil {
		p.walk(cache, start.NextSibling, p.endAfter(cache, start), p.first, 0, yield)
		return
	}
	active := p.first
	for i := range p.steps {
		if s := &p.steps[i]; s.outside != nil && s.beginsOutside(cache, start) {
			active |= 1 << i
		}
	}
	below := active & (p.related[descendant] | p.related[child])
	beside := active &^ below
	if p.walk(cache, start.FirstChild, nil, below, 0, yield) && beside != 0 {
		p.walk(cache, p.firstBeside(cache, start), nil, 0, beside, yield)
	}
}

// walk visits n, its later siblings before end, and their descendants, until yield
// returns false. The steps in above follow a match among n's ancestors, and those
// in beside a match among its earlier siblings.
func (p *plan) walk(cache *documentCache, n, end *html.Node, above, beside uint64, yield func(Node) bool) bool {
	var counts [maxCounters]struct{ i, of int32 }
	for ; n != end && above|beside != 0; n = n.NextSibling {
		if n.Type != html.ElementNode && (!p.texts || n.Type != html.TextNode) {
			continue
		}
		var matched uint64
		for active := above | beside; active != 0; active &= active - 1 {
			bit, s := active&-active, &p.steps[bits.TrailingZeros64(active)]
			if !s.matchesName(n) || !passes(s.before, n) {
				continue
			}
			if s.nearest {
				beside &^= bit
			}
			if s.positions != nil {
				c := &counts[s.counter]
				c.i++
				if c.i == 1 && s.needsSize {
					c.of = 1 + s.countAfter(n, math.MaxInt32)
				}
				if int(c.i) == s.limit && s.relation == child {
					above &^= bit
				}
				if slices.ContainsFunc(s.positions, func(t positionTest) bool { return !t.accepts(int(c.i), int(c.of)) }) {
					continue
				}
			}
			if passes(s.after, n) && s.passesTreeTests(cache, n) {
				matched |= bit
			}
		}
		if ended := matched & p.last; ended != 0 && !p.emit(n, ended, yield) {
			return false
		}
		next := (matched &^ p.last) << 1
		beside = beside&p.related[laterSibling] | next&(p.related[nextSibling]|p.related[laterSibling])
		below := (above|next)&p.related[descendant] | next&p.related[child]
		if readable.IsInert(n) {
			below &= p.inTemplates
		}
		if below != 0 && n.FirstChild != nil && !p.walk(cache, n.FirstChild, nil, below, 0, yield) {
			return false
		}
	}
	return true
}

func (s *step) matchesName(n *html.Node) bool {
	if s.text != (n.Type == html.TextNode) {
		return false
	}
	// Only SVG and XML names have capitals.
	return s.name == "" || s.name == n.Data || s.anyCase && n.Namespace != "" && strings.EqualFold(s.name, n.Data)
}

// countAfter counts, up to a limit, the later siblings of n that pass the
// step's name and before.
func (s *step) countAfter(n *html.Node, limit int32) (count int32) {
	for n = n.NextSibling; n != nil && count < limit; n = n.NextSibling {
		if (n.Type == html.ElementNode || n.Type == html.TextNode) && s.matchesName(n) && passes(s.before, n) {
			count++
		}
	}
	return count
}

func passes(tests []test, n *html.Node) bool {
	for _, t := range tests {
		if !t(n) {
			return false
		}
	}
	return true
}

// emit yields each distinct output of the chains that ended at n.
func (p *plan) emit(n *html.Node, ended uint64, yield func(Node) bool) bool {
	done := make([]output, 0, 2)
	for ; ended != 0; ended &= ended - 1 {
		out := p.steps[bits.TrailingZeros64(ended)].output
		if !slices.Contains(done, out) && !out.emit(n, yield) {
			return false
		}
		done = append(done, out)
	}
	return true
}

func (o output) emit(n *html.Node, yield func(Node) bool) bool {
	switch {
	case o.attr != "":
		for i := range n.Attr {
			if a := &n.Attr[i]; isNamed(a, o.attr, o.anyCase) {
				return yield(Node{kind: attribute, tree: n, name: a.Key, text: a.Val})
			}
		}
		return true
	case o.ownText:
		own := readable.OwnText(n)
		return own == "" || yield(Node{kind: characters, tree: n, text: own})
	case o.textNodes:
		return yield(Node{kind: element, tree: n, textNodes: true})
	}
	return yield(HTML(n))
}
