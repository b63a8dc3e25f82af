package selector

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// A reach says what an expression depends on, beyond its node and all within it.
type reach struct {
	position bool // the node's position, or the number of its peers
	outside  bool
	top      bool
}

func (r *reach) add(other reach) {
	*r = reach{r.position || other.position, r.outside || other.outside, r.top || other.top}
}

// union compiles paths that the library has found valid, and adds to r.
func (r *reach) union(p piece) (u union, err error) {
	for _, list := range p.split(",") { // as in a/(b, c), which the library allows
		for _, path := range list.split("|") {
			compiled, err := r.route(path)
			if err != nil {
				return nil, err
			}
			u = append(u, compiled)
		}
	}
	return u, nil
}

func (r *reach) route(p piece) (path route, err error) {
	steps := p.split("/")
	if path.absolute = steps[0].text == ""; path.absolute {
		r.top, steps = true, steps[1:]
	}
	deep := false // after //
	for _, s := range steps {
		if s.text == "" || s.text == "." && !deep {
			deep = deep || s.text == ""
			continue
		}
		l, err := r.leg(s)
		switch {
		case err != nil:
			return path, err
		case deep && l.axis == childAxis && l.counted == nil:
			l.axis = descendantAxis
		case deep:
			path.legs = append(path.legs, &leg{axis: descendantOrSelfAxis, admits: nodeKind("node()", descendantOrSelfAxis)})
		}
		path.legs, deep = append(path.legs, l), false
	}
	path.link()
	return path, nil
}

// link tells each leg what it must know of the others.
func (r route) link() {
	rooted, downward := false, true
	for i, l := range slices.Backward(r.legs) {
		rooted, downward = rooted || l.rooted, downward && l.axis.downward() && l.group == nil
		if l.rooted, l.meeting = rooted, r.absolute; i > 0 {
			before := r.legs[i-1].axis
			l.meeting, l.spread = !before.downward(), before.sideways() && downward
		}
	}
}

var legSyntax = lazyRegexp(`^(?:(@)|([a-z-]+)\s*::)?\s*([^\s\[(]*\s*(?:\(_*\))?)\s*((?:\[_*\]\s*)*)$`)

func (r *reach) leg(p piece) (l *leg, err error) {
	m := legSyntax().FindStringSubmatch(p.shape)
	if m == nil || m[3] == "" {
		return nil, fmt.Errorf("%s cannot be a step of a path", p.text)
	}
	head, predicates := p.slice(0, len(p.text)-len(m[4])).trim(), p.from(len(p.text)-len(m[4]))
	l = &leg{axis: childAxis}
	var own reach
	switch kind := strings.Join(strings.Fields(head.text[len(head.text)-len(strings.TrimSpace(m[3])):]), ""); {
	case head.text[0] == '(':
		l.axis = descendantAxis // which counts forwards, and may reach a node twice
		l.group, err = own.union(pieceOf(head.text[1:len(head.text)-1], XPath))
	case kind == ".":
		l.axis, l.admits = selfAxis, nodeKind("node()", selfAxis)
	case kind == "..":
		l.axis, l.admits = parentAxis, nodeKind("node()", parentAxis)
	case m[2] == "namespace":
		l.admits = func(place) bool { return false }
	default:
		if i := slices.Index(axisNames[:], m[2]); i >= 0 {
			l.axis = axis(i)
		} else if m[1] != "" {
			l.axis = attributeAxis
		}
		if l.admits = nodeKind(kind, l.axis); l.admits == nil {
			err = fmt.Errorf("%s cannot be a step of a path", head.text)
		}
	}
	for _, text := range predicates.split("[")[1:] {
		if err == nil {
			err = l.addPredicate(strings.TrimSpace(strings.TrimSuffix(text.text, "]")), &own)
		}
	}
	l.rooted = own.top
	r.add(reach{outside: own.outside || !l.axis.downward(), top: own.top})
	return l, err
}

// nodeKind returns the test for a name, * or a call such as text(), and nil for
// any other call.
func nodeKind(kind string, on axis) func(place) bool {
	is := func(t html.NodeType) func(place) bool {
		return func(p place) bool { return p.attr == 0 && p.tree.Type == t }
	}
	switch {
	case kind == "node()":
		return func(p place) bool { return p.tree.Type != html.DoctypeNode }
	case kind == "text()":
		return is(html.TextNode)
	case kind == "comment()":
		return is(html.CommentNode)
	case strings.Contains(kind, "("):
		return nil
	}
	prefix, wild := strings.CutSuffix(kind, "*")
	return func(p place) bool {
		name := p.name()
		return (name == kind || wild && name != "" && strings.HasPrefix(name, prefix)) && (p.attr > 0) == (on == attributeAxis)
	}
}

func (l *leg) addPredicate(text string, r *reach) error {
	p, needs, err := compilePredicate(text)
	if needs.position || l.counted != nil || l.group != nil {
		l.counted = append(l.counted, p)
	} else {
		l.own = append(l.own, p)
	}
	r.add(needs)
	return err
}
