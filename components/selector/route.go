package selector

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/antchfx/xpath"
	"golang.org/x/net/html"
)

// A route is an XPath path that is not plain, cut into legs. Given it whole, the
// library would go through every axis to its end, and sort after each step in
// time quadratic in the number of siblings.
type route []leg

// A leg is a run of plain steps, or else one step for the library.
type leg struct {
	plan  *plan
	expr  *xpath.Expr
	index int // if not zero, only that one of expr's nodes counts
}

// compileRoutes returns a route for each path of a union.
func compileRoutes(p piece) (union []route, err error) {
	for _, path := range p.split("|") {
		r, err := compileRoute(path.split("/"))
		if err != nil {
			return nil, err
		}
		union = append(union, r)
	}
	return union, nil
}

func compileRoute(steps []piece) (r route, err error) {
	if steps[0].text == "" || steps[0].text == "." {
		steps = steps[1:]
	}
	for len(steps) > 0 {
		var plain *plan
		taken, run := 1, "."
		for i, s := range steps {
			run += "/" + s.text
			if p := plainPlan(run); p != nil {
				plain, taken = p, i+1
			}
		}
		switch {
		case plain != nil:
			r = append(r, leg{plan: plain})
		case steps[0].text != "":
			r, err = r.step(steps[0])
		case len(steps) > 1:
			r, err = r.step(pieceOf("descendant-or-self::node()", XPath))
		}
		if steps = steps[taken:]; err != nil {
			return nil, err
		}
	}
	return r, nil
}

// step appends a step for the library. It counts up to an index itself, to stop
// there, and since the library would count descendants level by level.
func (r route) step(p piece) (route, error) {
	for _, at := range brackets().FindAllStringIndex(p.shape, -1) {
		index, _ := strconv.Atoi(strings.TrimSpace(p.text[at[0]+1 : at[1]-1]))
		if index < 1 || p.text[0] == '(' {
			continue
		}
		expr, err := xpath.Compile(p.text[:at[0]])
		if r = append(r, leg{expr: expr, index: index}); err != nil || at[1] == len(p.text) {
			return r, err
		}
		return r.step(pieceOf("self::node()"+p.text[at[1]:], XPath))
	}
	expr, err := xpath.Compile(p.text)
	return append(r, leg{expr: expr}), err
}

// follow returns the places that r leads to, once each but in any order.
func (r route) follow(top *html.Node) []place {
	places := []place{{tree: top}}
	for _, l := range r {
		var next []place
		seen := map[place]bool{}
		for _, from := range places {
			l.search(top, from, func(at place) {
				if !seen[at] {
					seen[at], next = true, append(next, at)
				}
			})
		}
		places = next
	}
	return places
}

func (l leg) search(top *html.Node, from place, found func(place)) {
	switch {
	case l.plan == nil:
		it := l.expr.Select(navigateAt(top, from))
		for n := 1; (l.index == 0 || n <= l.index) && it.MoveNext(); n++ {
			if l.index == 0 || n == l.index {
				found(it.Current().(*navigator).place())
			}
		}
	case from.attr == 0:
		l.plan.search(from.tree, func(n Node) bool {
			found(placeOf(n))
			return true
		})
	}
}

// inDocumentOrder sorts places and drops repeats. It numbers only the children
// of their ancestors, and only as far as it must.
func inDocumentOrder(places []place) []place {
	if len(places) < 2 {
		return places
	}
	type trail struct {
		place
		path []int
	}
	ranks := siblingRanks{rank: map[*html.Node]int{}, ends: map[*html.Node]*[2]*html.Node{}}
	trails := make([]trail, len(places))
	for i, at := range places {
		var path []int
		for n := at.tree; n.Parent != nil; n = n.Parent {
			path = append(path, ranks.of(n))
		}
		slices.Reverse(path)
		trails[i] = trail{at, path}
	}
	slices.SortFunc(trails, func(a, b trail) int {
		return cmp.Or(slices.Compare(a.path, b.path), cmp.Compare(a.attr, b.attr))
	})
	for i, r := range trails {
		places[i] = r.place
	}
	return slices.Compact(places)
}

// siblingRanks numbers siblings outwards from the first that it is asked about,
// so that sorting within one row of a long table does not cost the whole table.
type siblingRanks struct {
	rank map[*html.Node]int
	ends map[*html.Node]*[2]*html.Node // by parent: the first and last child ranked
}

func (r siblingRanks) of(n *html.Node) int {
	ends := r.ends[n.Parent]
	if ends == nil {
		ends = &[2]*html.Node{n, n}
		r.ends[n.Parent], r.rank[n] = ends, 0
	}
	for {
		if rank, ok := r.rank[n]; ok {
			return rank
		}
		if prev := ends[0].PrevSibling; prev != nil {
			r.rank[prev], ends[0] = r.rank[ends[0]]-1, prev
		}
		if next := ends[1].NextSibling; next != nil {
			r.rank[next], ends[1] = r.rank[ends[1]]+1, next
		}
	}
}
