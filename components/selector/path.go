package selector

import (
	"fmt"
	"slices"
	"strings"

	"github.com/antchfx/xpath"

	"github.com/trawl/trawl/internal/lazy"
)

// A union is XPath paths joined by |. The library runs them a step at a time.
// Given a whole path, it would return nodes out of order, count some positions
// wrongly, and sort in time quadratic in the number of siblings.
type union []locationPath

type locationPath struct {
	absolute bool
	steps    []*pathStep
}

// A pathStep is one step of a path that the library runs.
type pathStep struct {
	axis       axis
	nodes      *xpath.Expr // the axis and node test
	candidates *xpath.Expr // for a sideways axis: the node test, down from the parent or the document
	group      union       // in place of those, for a step in brackets
	filters    []predicate // up to the first that asks for a position
	positional []predicate // the rest

	skipsTemplates bool // it finds nothing in a template, since no earlier step names one
	usesTop        bool // its predicates or a later step's hold an absolute path
	cacheable      bool // many nodes may lead to the same input for it
	descends       bool // it comes after a sideways step, and the path only goes down from here
}

// dependencies say what an expression needs, beyond its node and all within it.
type dependencies struct {
	position bool // the context position or size
	outside  bool
	top      bool
}

func (d *dependencies) add(other dependencies) {
	d.position = d.position || other.position
	d.outside = d.outside || other.outside
	d.top = d.top || other.top
}

// compileUnion compiles paths that the library has found valid, and adds to needs.
func compileUnion(p piece, needs *dependencies) (u union, err error) {
	for _, list := range p.split(",") { // as in a/(b, c), which the library allows
		for _, text := range list.split("|") {
			path, err := compilePath(text, needs)
			if err != nil {
				return nil, err
			}
			u = append(u, path)
		}
	}
	return u, nil
}

func compilePath(p piece, needs *dependencies) (path locationPath, err error) {
	parts := p.split("/")
	if parts[0].text == "" {
		path.absolute, needs.top = true, true
		parts = parts[1:]
	}
	deep := false // after //
	afterTemplate := false
	for _, part := range parts {
		if part.text == "" || part.text == "." && !deep {
			deep = deep || part.text == ""
			continue
		}
		s, nodeTest, err := compileStep(part, needs)
		switch {
		case err != nil:
			return path, err
		case deep && s.axis == childAxis && s.positional == nil:
			s.setAxis(descendantAxis, nodeTest)
		case deep:
			all := &pathStep{skipsTemplates: len(path.steps) > 0 && !afterTemplate}
			all.setAxis("descendant-or-self", "node()")
			path.steps = append(path.steps, all)
		}
		s.skipsTemplates = len(path.steps) > 0 && !afterTemplate && s.axis.downward() && s.axis != "attribute" && s.axis != "self"
		afterTemplate = afterTemplate || nodeTest == "template"
		path.steps = append(path.steps, s)
		deep = false
	}
	path.annotate()
	return path, nil
}

// annotate sets what each step must know of the others.
func (p locationPath) annotate() {
	usesTop, downward := false, true
	for i, s := range slices.Backward(p.steps) {
		usesTop = usesTop || s.usesTop
		downward = downward && s.axis.downward() && s.group == nil
		s.usesTop, s.cacheable = usesTop, p.absolute
		if i > 0 {
			previous := p.steps[i-1].axis
			s.cacheable = !previous.downward()
			s.descends = previous.sideways() && downward
		}
	}
}

var (
	stepSyntax     = lazy.Regexp(`^(?:(@)|([a-z-]+)\s*::)?\s*([^\s\[(]*\s*(?:\(_*\))?)\s*((?:\[_*\]\s*)*)$`)
	nodeTestSyntax = lazy.Regexp(`^([^(]+|(node|text|comment)\(\))$`)
)

func compileStep(p piece, needs *dependencies) (s *pathStep, nodeTest string, err error) {
	m := stepSyntax().FindStringSubmatchIndex(p.masked)
	if m == nil {
		return nil, "", fmt.Errorf("%s cannot be a step of a path", p.text)
	}
	head := p.slice(m[6], m[7]).trim()
	nodeTest = strings.Join(strings.Fields(head.text), "")
	s = &pathStep{}
	var own dependencies
	switch {
	case strings.HasPrefix(nodeTest, "("):
		s.axis = descendantAxis // which counts forwards, and may reach a node twice
		s.group, err = compileUnion(pieceOf(head.text[1:len(head.text)-1], XPath), &own)
	case !nodeTestSyntax().MatchString(nodeTest):
		err = fmt.Errorf("%s cannot be a step of a path", head.text)
	case nodeTest == ".":
		s.setAxis("self", "node()")
	case nodeTest == "..":
		s.setAxis("parent", "node()")
	case m[2] >= 0:
		s.setAxis("attribute", nodeTest)
	case m[4] >= 0:
		s.setAxis(axis(p.text[m[4]:m[5]]), nodeTest)
	default:
		s.setAxis(childAxis, nodeTest)
	}
	for _, part := range p.from(m[8]).split("[")[1:] {
		if err == nil {
			err = s.addPredicate(strings.TrimSpace(strings.TrimSuffix(part.text, "]")), &own)
		}
	}
	s.usesTop = own.top
	needs.add(dependencies{outside: own.outside || !s.axis.downward(), top: own.top})
	return s, nodeTest, err
}

func (s *pathStep) setAxis(a axis, nodeTest string) {
	if prefix, ok := strings.CutSuffix(nodeTest, ":*"); ok { // which the library never matches
		nodeTest = "*[starts-with(name(), '" + prefix + ":')]"
	}
	s.axis = a
	s.nodes = xpath.MustCompile(string(a) + "::" + nodeTest)
	if a == followingAxis || a == precedingAxis {
		s.candidates = xpath.MustCompile("descendant::" + nodeTest)
	} else if a.sideways() {
		s.candidates = xpath.MustCompile("child::" + nodeTest)
	}
}

func (s *pathStep) addPredicate(text string, needs *dependencies) error {
	p, own, err := compilePredicate(text)
	if own.position || s.positional != nil || s.group != nil {
		s.positional = append(s.positional, p)
	} else {
		s.filters = append(s.filters, p)
	}
	needs.add(own)
	return err
}
