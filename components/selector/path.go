package selector

import (
	"slices"
	"strings"

	"github.com/antchfx/xpath"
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

// compilePaths compiles paths that the library has found valid, and adds to needs.
func compilePaths(p piece, needs *dependencies) (union, error) {
	paths, err := readUnion(p)
	if err != nil {
		return nil, err
	}
	return compileUnion(paths, needs)
}

func compileUnion(paths []writtenPath, needs *dependencies) (u union, err error) {
	for _, written := range paths {
		path, err := compilePath(written, needs)
		if err != nil {
			return nil, err
		}
		u = append(u, path)
	}
	return u, nil
}

func compilePath(written writtenPath, needs *dependencies) (path locationPath, err error) {
	path.absolute = written.absolute
	needs.add(dependencies{top: written.absolute})
	afterTemplate := false
	for _, w := range written.steps {
		s, err := compileStep(w, needs)
		switch {
		case err != nil:
			return path, err
		case w.deep && s.axis == childAxis && s.positional == nil:
			s.setAxis(descendantAxis, w.nodeTest)
		case w.deep:
			all := &pathStep{skipsTemplates: len(path.steps) > 0 && !afterTemplate}
			all.setAxis("descendant-or-self", "node()")
			path.steps = append(path.steps, all)
		}
		s.skipsTemplates = len(path.steps) > 0 && !afterTemplate && s.axis.downward() && s.axis != attributeAxis && s.axis != selfAxis
		afterTemplate = afterTemplate || w.nodeTest == "template"
		path.steps = append(path.steps, s)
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

func compileStep(w writtenStep, needs *dependencies) (s *pathStep, err error) {
	s = &pathStep{axis: w.axis}
	var own dependencies
	if w.group == nil {
		s.setAxis(w.axis, w.nodeTest)
	} else if s.group, err = compileUnion(w.group, &own); err != nil {
		return nil, err
	}
	for _, text := range w.predicates {
		if err := s.addPredicate(text, &own); err != nil {
			return nil, err
		}
	}
	s.usesTop = own.top
	needs.add(dependencies{outside: own.outside || !s.axis.downward(), top: own.top})
	return s, nil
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
