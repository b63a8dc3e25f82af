package selector

import (
	"fmt"
	"strings"

	"github.com/trawl/trawl/internal/lazy"
)

// A writtenPath is an XPath path in its parts. Both ways to run one start from it.
type writtenPath struct {
	absolute bool
	steps    []writtenStep
}

// A writtenStep is a step with its abbreviations spelt out.
type writtenStep struct {
	deep       bool // it comes after //
	axis       axis
	nodeTest   string
	group      []writtenPath // in place of those two, for a step in brackets
	predicates []string
}

// readUnion reads paths that the library has found valid.
func readUnion(p piece) (paths []writtenPath, err error) {
	for _, list := range p.split(",") { // as in a/(b, c), which the library allows
		for _, text := range list.split("|") {
			path, err := readPath(text)
			if err != nil {
				return nil, err
			}
			paths = append(paths, path)
		}
	}
	return paths, nil
}

func readPath(p piece) (path writtenPath, err error) {
	parts := p.split("/")
	if parts[0].text == "" {
		path.absolute, parts = true, parts[1:]
	}
	deep := false
	for _, part := range parts {
		switch {
		case part.text == "":
			deep = true
		case part.text != "." || deep:
			s, err := readStep(part)
			if err != nil {
				return path, err
			}
			s.deep, deep = deep, false
			path.steps = append(path.steps, s)
		}
	}
	return path, nil
}

var (
	stepSyntax     = lazy.Regexp(`^(?:(@)|([a-z-]+)\s*::)?\s*([^\s\[(]*\s*(?:\(_*\))?)\s*((?:\[_*\]\s*)*)$`)
	nodeTestSyntax = lazy.Regexp(`^([^(]+|(node|text|comment)\(\))$`)
)

func readStep(p piece) (s writtenStep, err error) {
	m := stepSyntax().FindStringSubmatchIndex(p.masked)
	if m == nil {
		return s, fmt.Errorf("%s cannot be a step of a path", p.text)
	}
	for _, part := range p.from(m[8]).split("[")[1:] {
		s.predicates = append(s.predicates, strings.TrimSpace(strings.TrimSuffix(part.text, "]")))
	}
	head := p.slice(m[6], m[7]).trim()
	s.axis, s.nodeTest = childAxis, strings.Join(strings.Fields(head.text), "")
	switch {
	case strings.HasPrefix(s.nodeTest, "("):
		s.axis, s.nodeTest = descendantAxis, "" // which counts forwards, and may reach a node twice
		s.group, err = readUnion(pieceOf(head.text[1:len(head.text)-1], XPath))
	case !nodeTestSyntax().MatchString(s.nodeTest):
		err = fmt.Errorf("%s cannot be a step of a path", head.text)
	case s.nodeTest == ".":
		s.axis, s.nodeTest = selfAxis, "node()"
	case s.nodeTest == "..":
		s.axis, s.nodeTest = parentAxis, "node()"
	case m[2] >= 0:
		s.axis = attributeAxis
	case m[4] >= 0:
		s.axis = axis(p.text[m[4]:m[5]])
	}
	return s, err
}
