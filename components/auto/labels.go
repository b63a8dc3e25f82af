package auto

import (
	"fmt"
	"slices"
	"strings"

	"github.com/trawl/trawl/internal/lazy"
)

// labelsOver returns the ways to name a list or a section by the words before it,
// which are often all that it is known by.
func (g goal) labelsOver(e *element, matches int) (all []compound) {
	const (
		farthest    = 4   // siblings, such as an introduction or a subheading
		mostMatches = 500 // to look through all earlier siblings for
	)
	before := e.prev
	for far := 0; far < farthest && before != nil; far, before = far+1, before.prev {
		caption, ok := captionStep(before)
		if !ok || !g.canLabel(before) {
			continue
		}
		// Under a heading, another page may have the list in several parts.
		if g.isList && (before.isHeading() || e.tag == "p" && before.tag == "p") && matches <= mostMatches {
			all = append(all, compound{[]step{headingStep(before), caption.dearer(costTag - 1)}, " ~ ", before})
		}
		if far == 0 {
			all = append(all, compound{[]step{headingStep(before), caption.dearer(costTag)}, " + ", before}) // anything may come between the two
		}
	}
	return all
}

// withinSection returns a selector for what follows a heading, ended at the next heading that
// is no lesser one. Another page may have a further list there.
func (c choice) withinSection() chain {
	at := slices.IndexFunc(c.chain, func(part compound) bool { return part.combinator == " ~ " })
	if at < 0 {
		return c.chain
	}
	label, ranks := c.chain[at], []string{"h2", "h3", "h4"}
	if label.example.isHeading() {
		ranks = slices.DeleteFunc([]string{"h2", "h3", "h4", "h5", "h6"}, func(tag string) bool { return tag > label.example.tag })
	}
	next := step{css: ":is(" + strings.Join(ranks, ", ") + ")", test: func(e *element) bool { return e.is(ranks...) }}
	beyond := chain{{steps: []step{tagStep("*")}}, {steps: []step{next}, combinator: " ~ "}, label}
	ended := slices.Concat(c.chain[:at-1], c.chain[at-1:].with(notStep(step{css: beyond.String(), test: beyond.matches})))
	if !every(c.matches, ended.matches) {
		return c.chain // the list goes on under such headings
	}
	return ended
}

// canLabel reports whether e is likely to say the same on other pages. A heading
// is not if it is the page's own, in its title, a link, or part of a record.
func (g goal) canLabel(e *element) bool {
	if isLabel(e) {
		return true
	}
	isHeading := e.isHeading() || g.isList && isSectionHeading(e)
	return g.blocks == nil && e.tag != "h1" && e.links == 0 && !e.doc.isInTitle(e) && (isHeading || namesField(e, g.name))
}

// namesField reports whether e says what the user calls a value, and little else.
func namesField(e *element, field string) bool { return e.size() < 30 && isNamed(e.squashed(), field) }

// captionStep tests for the few words that e says, if they can be a label.
func captionStep(e *element) (step, bool) {
	if e.size() == 0 || e.size() > 60 {
		return step{}, false
	}
	s, ok := containsStep(e, e.text())
	// Another page may have "Engine size" as well as "Engine".
	if caption := strings.TrimSpace(rawText(e)); ok && e.is("dt", "th") && caption == e.text() && !strings.ContainsAny(caption, ":()./") {
		want := e.squashed()
		s.css, s.test = `:matches(^\s*`+caption+`\W*$)`, func(o *element) bool { return strings.TrimSuffix(o.squashed(), ":") == want }
	}
	return s, ok
}

// ownLabelSteps tests for what e has beside a value to say which it is: a label,
// as in "Weight: 2 kg", a unit, as in "3 beds", or an icon.
func ownLabelSteps(e *element) (steps []step) {
	if e.size() > 200 {
		return nil
	}
	caption := ""
	if label, _, _ := strings.Cut(e.text(), ":"); strings.Count(e.squashed(), ":") == 1 {
		caption = label + ":"
	} else if m := numberWithUnit().FindStringSubmatch(e.text()); m != nil {
		caption = strings.TrimSuffix(m[2], "s")
	} else if m := markOf(e); m.kind == byPrefix {
		caption = m.wordsIn(e)
	}
	if s, ok := containsStep(e, caption); ok {
		steps = append(steps, s)
	}
	if len(e.children) > 0 && e.children[0].size() == 0 && e.children[0].from == e.from {
		for _, s := range e.children[0].ownSteps()[1:] {
			steps = append(steps, hasStep(e, e.children[0], s))
		}
	}
	return steps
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

// headingStep tests for e's tag, or for any level of subheading if it is one,
// since writers do not keep to a level.
func headingStep(e *element) step {
	s, isSubheading := e.ownSteps()[0], func(o *element) bool { return o.is("h2", "h3", "h4") }
	if isSubheading(e) && len(e.classes) == 0 {
		s.css, s.test = ":is(h2, h3, h4)", isSubheading
	}
	return s
}

// updateWords start the text of what is, or holds, the date of an update.
const updateWords = `(?i)^\W*(last )?(updated|modified|edited)`

var saysUpdated = lazy.Regexp(updateWords)

// asDate returns a selector for a date that cannot give another of the page's dates. A page
// with only one does not show that others have a second. So it goes by the bare words before
// the date, if those say which it is, and else, for a field, leaves out the date of an update.
func (g goal) asDate(c choice) choice {
	e, caption := g.example, g.example.parent.ownText()
	isLabelled := len(e.parent.children) == 1 && hasAny(words(caption), "published", "posted", "created", "updated", "modified")
	if label, ok := containsStep(e.parent, caption); ok && isLabelled {
		labelled := g.try(chain{{e.ownSteps()[:1], "", e}, {[]step{e.parent.ownSteps()[0], label}, " > ", e.parent}}, g.pool)
		if labelled.loss == 0 {
			return labelled
		}
	}
	isNoUpdate := func(o *element) bool {
		return !saysUpdated().MatchString(rawText(o)) && !saysUpdated().MatchString(rawText(o.parent))
	}
	saysWhich := c.chain.some(func(s step) bool { return isNamed(s.name, "published posted created") })
	if g.name != "" && !saysWhich && isNoUpdate(e) {
		css := fmt.Sprintf(":not(:matches(%s), :matches(%[1]s) > *)", updateWords)
		c.chain = c.chain.with(step{css: css, test: isNoUpdate})
	}
	return c
}
