package selector

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"

	"github.com/trawl/trawl/internal/lazy"
	"github.com/trawl/trawl/internal/markup/readable"
)

// treeParts are the parts of a tree that a test looks at, beyond its own node.
type treeParts uint8

const (
	content treeParts = 1 << iota
	siblings
	strikes // the ancestors that strike their text out
	anywhere
)

// addTest adds a test that looks at some parts of the tree, or at none.
func (s *step) addTest(reads treeParts, t treeTest) {
	if reads == 0 {
		s.after = append(s.after, func(n *html.Node) bool { return t(nil, n) })
		return
	}
	s.reads |= reads
	s.treeTests = append(s.treeTests, t)
}

// addCascadia leaves a simple selector to cascadia.
func (s *step) addCascadia(text string, reads treeParts) error {
	sel, err := cascadia.Parse(text)
	if err == nil {
		s.addTest(reads, func(_ *documentCache, n *html.Node) bool { return sel.Match(n) })
	}
	return err
}

var positionName = lazy.Regexp(`^(first|last|only|nth|nth-last)-(child|of-type)$`)

func (s *step) readPseudoClass(name, argument string, called bool) error {
	text := ":" + name
	if called {
		text += "(" + argument + ")"
	}
	if m := positionName().FindStringSubmatch(name); m != nil && called == strings.HasPrefix(name, "nth") {
		return s.readPosition(m[1], m[2] == "of-type", argument)
	}
	switch {
	case called && (name == "is" || name == "where" || name == "not"):
		return s.readAlternatives(argument, name == "not")
	case called && (name == "has" || name == "haschild"):
		return s.readHas(argument, name == "haschild")
	case text == ":scope":
		return errScope
	case name == "until":
		return errUntil
	case name == "cell":
		return errCell
	case text == ":struck":
		s.addTest(strikes, func(_ *documentCache, n *html.Node) bool { return readable.IsStruck(n) })
	case text == ":empty":
		s.addTest(content, isEmpty)
	case text == ":link", text == ":any-link":
		s.addTest(0, isLink)
	case text == ":required", text == ":optional":
		s.addTest(0, func(_ *documentCache, n *html.Node) bool {
			_, required := attr(n, "required")
			return (n.Data == "input" || n.Data == "select" || n.Data == "textarea") && required == (name == "required")
		})
	case name == "contains", name == "containsown", name == "matches", name == "matchesown":
		return s.addCascadia(text, content)
	default:
		return s.addCascadia(text, anywhere)
	}
	return nil
}

func isEmpty(_ *documentCache, n *html.Node) bool {
	for c := range n.ChildNodes() {
		if c.Type != html.CommentNode {
			return false
		}
	}
	return true
}

func isLink(_ *documentCache, n *html.Node) bool {
	_, ok := attr(n, "href")
	return ok && (n.Data == "a" || n.Data == "area")
}

// readList reads the selectors in a pseudo-class, and returns what their steps look at.
func readList(text string) (list []chain, reads treeParts, err error) {
	for _, part := range pieceOf(text, CSS).split(",") {
		c, err := readChain(part)
		switch {
		case err != nil:
			return nil, 0, err
		case len(c) == 0:
			return nil, 0, errComma
		}
		for i := range c {
			reads |= c[i].reads
		}
		list = append(list, c)
	}
	return list, reads, nil
}

// readAlternatives reads the list of :is() or :not().
func (s *step) readAlternatives(text string, negated bool) error {
	list, reads, err := readList(text)
	for _, c := range list {
		if c[0].relation != descendant {
			return fmt.Errorf("in (%s), a combinator needs a selector before it", text)
		}
		if len(c) > 1 {
			reads |= anywhere
		}
	}
	s.addTest(reads, func(d *documentCache, n *html.Node) bool {
		return slices.ContainsFunc(list, func(c chain) bool { return c.endsAt(d, n) }) != negated
	})
	return err
}

func (s *step) readHas(text string, ofChild bool) error {
	list, reads, err := readList(text)
	reads = reads&(anywhere|strikes) | content // the siblings of what it holds are content too
	for _, c := range list {
		if ofChild {
			c[0].relation = child
		}
		if c[0].relation > child {
			reads |= anywhere
		}
	}
	s.addTest(reads, func(d *documentCache, n *html.Node) bool {
		return slices.ContainsFunc(list, func(c chain) bool { return c.followsFrom(d, n) })
	})
	return err
}

var (
	anPlusB = lazy.Regexp(`^(?:([+-]?)(\d{0,9})n)?([+-]?\d{1,9})?$`)
	ofList  = lazy.Regexp(`(?is)^(.*?)\s+of\b\s*(.+)$`)
)

// readPosition reads :first-child, :nth-last-of-type(2n) and their like.
func (s *step) readPosition(which string, ofType bool, formula string) error {
	counted := &step{anyCase: true}
	if m := ofList().FindStringSubmatch(formula); m != nil && !ofType {
		formula = m[1]
		if err := counted.readAlternatives(m[2], false); err != nil {
			return err
		}
	}
	accepts := func(i int) bool { return i == 1 }
	most := 1 // beyond this many, none is accepted; 0 for no such bound
	if strings.HasPrefix(which, "nth") {
		if accepts, most = nth(formula); accepts == nil {
			return fmt.Errorf("%q is not a position such as 2, odd or 3n+1", formula)
		}
	}
	reads := siblings
	if counted.reads != 0 {
		reads |= anywhere
	}
	for _, dir := range map[string][]direction{"first": {earlier}, "nth": {earlier}, "last": {later}, "nth-last": {later}, "only": {earlier, later}}[which] {
		s.addTest(reads, func(d *documentCache, n *html.Node) bool {
			search := lineSearch{step: counted, direction: dir}
			if ofType {
				search.name = n.Data
			}
			return counted.matches(d, n) && accepts(d.count(search, n, most))
		})
	}
	return nil
}

// nth returns the test for an an+b, or nil if it cannot read it. If it accepts
// no position beyond some small one, that is most.
func nth(text string) (accepts func(int) bool, most int) {
	text = strings.NewReplacer("odd", "2n+1", "even", "2n").Replace(strings.Join(strings.Fields(strings.ToLower(text)), ""))
	m := anPlusB().FindStringSubmatch(text)
	if m == nil || text == "" {
		return nil, 0
	}
	a, err := strconv.Atoi(m[1] + m[2])
	if err != nil && strings.Contains(text, "n") {
		a, _ = strconv.Atoi(m[1] + "1")
	}
	b, _ := strconv.Atoi(m[3])
	if a <= 0 && b <= shortLine {
		most = max(b, 1)
	}
	return func(i int) bool { return i == b || a != 0 && (i-b)%a == 0 && (i-b)/a > 0 }, most
}
