package auto

import (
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
var namingAttrs = []string{"itemprop", "data-testid", "data-test-id", "data-test", "data-qa", "data-cy", "data-hook", "data-field", "property", "name", "rel"}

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
	if e.is("td", "th") {
		s.cost = costName
	}
	return s
}

// isOneOfLikeValues reports whether e is one of a few short texts with no link that are built alike.
func isOneOfLikeValues(e *element) bool {
	const most = 6
	return !isCell(e) && e.size() <= 60 && e.links == 0 && len(e.parent.children) <= most && (isLike(e, e.prev) || isLike(e, e.next))
}

// exactPositionStep counts e's place from both ends. Where a record lacks one of the siblings,
// it gives nothing rather than the next.
func exactPositionStep(e *element) step {
	s := positionStep(e)
	s.css += fmt.Sprintf(":nth-last-of-type(%d)", e.nthLast)
	s.test = func(o *element) bool { return o.nth == e.nth && o.nthLast == e.nthLast }
	return s
}

// hasStep tests that an element holds one like inner, as outer does.
func hasStep(outer, inner *element, s step) step {
	cost := costTag + s.cost/2
	switch {
	case s.css == "td":
		return holdsStep(s, costName) // it is what tells a row from a header
	case !s.isTag || !inner.is("a", "b", "font", "span"):
		return holdsStep(s, cost)
	case inner.parent == outer:
		return step{css: ":has(> " + s.css + ")", cost: cost, test: func(e *element) bool { return slices.ContainsFunc(e.children, s.test) }}
	}
	above := inner.parent.ownSteps()[0]
	test := func(e *element) bool {
		return slices.ContainsFunc(e.descendants(), func(d *element) bool { return d.parent != e && s.test(d) && above.test(d.parent) })
	}
	return step{css: ":has(" + above.css + " > " + s.css + ")", cost: cost, test: test}
}

// holdsStep tests that an element has one anywhere in it that passes a test.
func holdsStep(s step, cost int) step {
	return step{css: ":has(" + s.css + ")", cost: cost, test: func(e *element) bool { return slices.ContainsFunc(e.descendants(), s.test) }}
}

func notStep(s step) step {
	return step{css: ":not(" + s.css + ")", cost: costTag + s.cost/2, test: func(e *element) bool { return !s.test(e) }}
}

// textSteps tells a paragraph from the blank ones, and one that only wraps a date or a
// link from those of text. A part of a stretch, which has no place to go by, is also
// told from those that only wrap.
func textSteps(e *element, isPart bool) (steps []step) {
	hasText := step{css: `:matches(\S)`, cost: costStyling - 1, test: func(o *element) bool { return o.size() > 0 }}
	hasOwnText := step{css: `:matchesOwn(\S)`, cost: costStyling, test: func(o *element) bool { return o.ownSize > 0 }}
	if e.size() > 0 {
		steps = append(steps, hasText)
	}
	switch {
	case e.ownSize == 0:
		return append(steps, notStep(hasOwnText))
	case isPart:
		return append(steps, hasOwnText)
	}
	return steps
}
