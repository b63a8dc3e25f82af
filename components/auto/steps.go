package auto

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A step is one test of an element, as CSS spells it.
type step struct {
	css   string
	cost  int    // the more, the likelier that another page or a redesign breaks it
	name  string // what it calls the element
	test  func(*element) bool
	isTag bool
}

func (s step) dearer(by int) step {
	s.cost += by
	return s
}

// The costs of steps.
const (
	costProperty   = 1 // an attribute that names its element for programs
	costName       = 3 // a class, an id, a label, or a tag as telling as h1
	costTag        = 7
	costCommonTag  = 9 // a tag that says nothing of its element
	costStyling    = 14
	costGenerated  = 20
	costPositional = 26
)

// namingAttrs say what an element is, for programs.
var namingAttrs = []string{"itemprop", "data-testid", "data-test-id", "data-test", "data-qa", "data-cy", "property", "name", "rel"}

// stylingAttrs tell elements apart on pages that have no classes.
var stylingAttrs = []string{"role", "width", "size", "color", "bgcolor", "valign", "align", "colspan", "cellpadding", "target", "type"}

// ownSteps returns the tests that e passes by itself. The first is its tag.
func (e *element) ownSteps() []step {
	if e.steps != nil {
		return e.steps
	}
	e.steps = []step{tagStep(e.tag)}
	for _, a := range e.node.Attr {
		switch {
		case a.Key == "id":
			if cost, ok := e.doc.costOfName(a.Val); ok && cost < costGenerated && !isSlug(a.Val, e) {
				e.steps = append(e.steps, step{css: "#" + a.Val, name: a.Val, cost: cost, test: attrIs(a.Key, a.Val)})
			}
		case slices.Contains(namingAttrs, a.Key) && isPlainWord(a.Val) && (a.Key != "rel" || !strings.Contains(a.Val, "no")):
			e.steps = append(e.steps, step{css: fmt.Sprintf("[%s=%q]", a.Key, a.Val), name: a.Val, cost: costProperty, test: attrIs(a.Key, a.Val)})
		case slices.Contains(stylingAttrs, a.Key) && len(a.Val) < 12 && !strings.ContainsFunc(a.Val, needsEscape):
			e.steps = append(e.steps, step{css: fmt.Sprintf("[%s=%q]", a.Key, a.Val), cost: costStyling, test: attrIs(a.Key, a.Val)})
		}
	}
	e.steps = append(e.steps, e.classSteps()...)
	return e.steps
}

// isSlug reports whether an id was made of what the element says, as a heading's often is.
func isSlug(id string, e *element) bool {
	all := words(id)
	return len(all) > 1 && e.size() < 200 && 2*count(all, func(word string) bool { return strings.Contains(e.squashed(), word) }) > len(all)
}

func needsEscape(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }

func attrIs(name, value string) func(*element) bool {
	return func(e *element) bool { return e.attr(name) == value }
}

func tagStep(tag string) step {
	s := step{css: strings.NewReplacer(":", `\:`, ".", `\.`).Replace(tag), name: tag, cost: costTag, isTag: true}
	s.test = func(e *element) bool { return e.tag == tag }
	if !isIdentifier(strings.NewReplacer(":", "", ".", "").Replace(tag)) {
		return step{css: "*", cost: costGenerated, isTag: true, test: func(*element) bool { return true }}
	}
	switch tag {
	case "h1", "title":
		s.cost, s.name = costName-1, "title"
	case "h2", "h3", "h4":
		s.name = "title"
	case "time", "article", "main":
		s.cost = costName + 1
	case "div", "span", "p", "a", "b", "i", "em", "strong", "font", "li", "ul", "ol", "td", "tbody", "body", "html":
		s.cost, s.name = costCommonTag, ""
	}
	return s
}

// headingStep tests for e's tag, or for any level of subheading if it is one,
// since writers do not keep to a level.
func headingStep(e *element) step {
	s, isSubheading := e.ownSteps()[0], func(o *element) bool { return o.is("h2", "h3", "h4") }
	if isSubheading(e) && len(e.classes) == 0 {
		s.css, s.test = ":is(h2, h3, h4)", isSubheading
	}
	return s
}

// recordWords are in the classes that name a record or its commonest parts.
var recordWords = []string{"item", "product", "card", "result", "post", "entry", "tile", "title", "name", "price"}

// classSteps returns the tests for e's few best classes.
func (e *element) classSteps() (steps []step) {
	const most = 4
	for _, class := range e.classes {
		if stem := stemOf(class); stem != "" {
			test := func(e *element) bool { return strings.Contains(e.attr("class"), stem) }
			steps = append(steps, step{css: fmt.Sprintf("[class*=%q]", stem), name: stem, cost: costName + 2, test: test})
		} else if cost, ok := e.doc.costOfName(class); ok {
			s := step{css: "." + class, cost: cost, test: func(e *element) bool { return e.hasClass(class) }}
			if cost == costName {
				s.name = class
			}
			if cost == costName && !hasAny(words(class), recordWords...) {
				s.cost++
			}
			steps = append(steps, s)
		}
	}
	slices.SortStableFunc(steps, func(a, b step) int { return a.cost - b.cost })
	return steps[:min(len(steps), most)]
}

func (d *document) costOfName(name string) (cost int, usable bool) {
	switch d.kindOfName(name) {
	case meaningful:
		return costName, true
	case styling:
		return costStyling, true
	case generated:
		return costGenerated, true
	}
	return 0, false
}

// positionStep counts e's place among its siblings. A cell's place is its
// column, which holds as long as a class would.
func positionStep(e *element) step {
	s := step{css: fmt.Sprintf(":nth-of-type(%d)", e.nth), cost: costPositional, test: func(o *element) bool { return o.nth == e.nth }}
	if n := e.nthLast; n > 0 {
		s.css = fmt.Sprintf(":nth-last-child(%d)", n)
		s.test = func(o *element) bool {
			at := len(o.parent.children) - n
			return at >= 0 && o.parent.children[at] == o
		}
	}
	if e.is("td", "th") {
		s.cost = costName
	}
	return s
}

// captionStep tests for the few words that e says, if they can be a label.
func captionStep(e *element) (step, bool) {
	if e.size() == 0 || e.size() > 60 {
		return step{}, false
	}
	return containsStep(e, e.text())
}

// ownLabelStep tests for the label that e's text starts with, as in "Weight: 2 kg".
func ownLabelStep(e *element) (step, bool) {
	if e.size() > 200 || strings.Count(e.squashed(), ":") != 1 {
		return step{}, false
	}
	label, _, _ := strings.Cut(e.text(), ":")
	return containsStep(e, label+":")
}

func containsStep(e *element, caption string) (step, bool) {
	if !canBeLabel(caption) || !strings.Contains(strings.ToLower(rawText(e)), strings.ToLower(caption)) {
		return step{}, false
	}
	want := squash(caption)
	test := func(o *element) bool { return strings.Contains(o.squashed(), want) }
	return step{css: fmt.Sprintf(":contains(%q)", caption), name: caption, cost: costName, test: test}, true
}

// rawText returns the text in e as :contains sees it, with white space unfolded.
func rawText(e *element) string {
	var b strings.Builder
	for n := range e.node.Descendants() {
		if n.FirstChild == nil && n.DataAtom == 0 {
			b.WriteString(n.Data)
		}
	}
	return b.String()
}

// isLabel reports whether e names what follows it.
func isLabel(e *element) bool {
	return e.is("th", "dt", "label") || strings.HasSuffix(e.squashed(), ":")
}

// hasStep tests that an element holds one like inner, as outer does.
func hasStep(outer, inner *element, s step) step {
	css, cost := s.css, costTag+s.cost/2
	test := func(e *element) bool { return slices.ContainsFunc(e.descendants(), s.test) }
	switch parent := inner.parent; {
	case s.css == "td":
		cost = costName // it is what tells a row from a header
	case !s.isTag || !inner.is("a", "b", "font", "span"):
	case parent == outer:
		css = "> " + css
		test = func(e *element) bool { return slices.ContainsFunc(e.children, s.test) }
	default:
		above := parent.ownSteps()[0]
		css = above.css + " > " + css
		test = func(e *element) bool {
			return slices.ContainsFunc(e.descendants(), func(d *element) bool { return d.parent != e && s.test(d) && above.test(d.parent) })
		}
	}
	return step{css: ":has(" + css + ")", cost: cost, test: test}
}

func notStep(s step) step {
	return step{css: ":not(" + s.css + ")", cost: costTag + s.cost/2, test: func(e *element) bool { return !s.test(e) }}
}

// A compound is the steps that one element of a selector passes.
type compound struct {
	steps      []step
	combinator string   // between it and the compound to its right
	example    *element // that it was made from
}

func (c compound) passes(e *element) bool {
	for _, s := range c.steps {
		if !s.test(e) {
			return false
		}
	}
	return true
}

func (c compound) has(s step) bool {
	return slices.ContainsFunc(c.steps, func(own step) bool { return own.css == s.css })
}

// A chain is a CSS selector, with its compounds from right to left.
type chain []compound

func (c chain) String() string {
	var b strings.Builder
	for _, part := range slices.Backward(c) {
		for _, s := range part.steps {
			b.WriteString(s.css)
		}
		b.WriteString(part.combinator)
	}
	return strings.TrimSpace(b.String())
}

func (c chain) matches(e *element) bool {
	matched, _ := c.match(e)
	return matched
}

// match also reports whether no ancestor of e could match either, which keeps
// the search from trying each of them again.
func (c chain) match(e *element) (matched, hopeless bool) {
	if e == nil || !c[0].passes(e) {
		return false, false
	}
	if len(c) == 1 {
		return true, false
	}
	rest := c[1:]
	switch rest[0].combinator {
	case " > ":
		return rest.match(e.parent)
	case " + ":
		return rest.match(e.prev)
	case " ~ ":
		for before := e.prev; before != nil && !matched; before = before.prev {
			matched, _ = rest.match(before)
		}
		return matched, false
	}
	for up := e.parent; up != nil; up = up.parent {
		if matched, hopeless = rest.match(up); matched || hopeless {
			return matched, hopeless
		}
	}
	return false, true
}

// name returns what the selector calls its match, or "".
func (c chain) name() string {
	var name, tag string
	for _, part := range c {
		for _, s := range slices.Backward(part.steps) {
			if s.isTag && s.name != "title" {
				tag = cmp.Or(tag, s.name)
			} else {
				name = cmp.Or(name, s.name)
			}
		}
	}
	return cmp.Or(name, tag)
}

func (c chain) some(test func(step) bool) bool {
	return slices.ContainsFunc(c, func(part compound) bool { return slices.ContainsFunc(part.steps, test) })
}

func (c chain) isPositional() bool {
	return c.some(func(s step) bool { return s.cost == costPositional })
}

// quotes reports whether the selector picks its match by what that says.
func (c chain) quotes() bool {
	return slices.ContainsFunc(c[0].steps, func(s step) bool { return strings.HasPrefix(s.css, ":contains") })
}

// isVague reports whether nothing in the selector says what it is after.
func (c chain) isVague() bool {
	return !c.some(func(s step) bool { return s.cost <= costTag && s.name != "" })
}

// isBarePath reports whether the selector is a way down through tags, with no name on it.
func (c chain) isBarePath() bool {
	return len(c) > 2 && !c.some(func(s step) bool { return !s.isTag && s.name != "" })
}

func (c chain) cost() (sum int) {
	for at, part := range c {
		for i, s := range part.steps {
			if s.cost == costPositional && (at+1 == len(c) || c[at+1].combinator != " > ") {
				sum += 3 // a place means little unless it is said among whose children
			}
			if i == 0 && s.isTag && len(part.steps) > 1 && part.steps[1].cost < costPositional {
				sum++ // the steps after it carry the meaning
			} else {
				sum += s.cost
			}
		}
	}
	return sum
}
