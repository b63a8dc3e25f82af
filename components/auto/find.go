package auto

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/parser"
	"github.com/trawl/trawl/components/selector"
)

// A Suggestion is a layout of one field that was run on the page, and gave the value.
type Suggestion struct {
	Layout     Layout
	Values     []string // what it gave: one for each block that has a value
	Blocks     int
	Positional bool // it counts siblings, for want of anything better
}

// Findings say where a value is.
type Findings struct {
	Suggestions []Suggestion // the best first
	InScript    bool         // a script's source has the value
	Scripted    bool         // the page has scripts, which may fetch it
}

const maxSuggestions = 5

// A guess is a field that has yet to be run.
type guess struct {
	each       string
	field      parser.Field
	cost       int
	positional bool
	partial    bool // the value is only part of what it gives
}

// Find suggests selectors for a text that is seen in an HTML, XML or JSON response.
func Find(resp *components.Response, text string) (found Findings, err error) {
	want := squash(text)
	if want == "" {
		return found, errors.New("there is no text to find")
	}
	var guesses []guess
	if source, ok := readJSON(resp); ok {
		guesses = guessPaths(source, text, "")
	} else {
		doc, err := readDocument(resp, selector.Markup)
		if err != nil {
			return found, err
		}
		found.InScript, found.Scripted = doc.searchScripts(text)
		guesses = slices.Concat(doc.guesses(text), guessLinkedData(resp, text))
		if len(guesses) == 0 && found.InScript {
			guesses = doc.guessInScripts(text)
		}
	}
	slices.SortStableFunc(guesses, func(a, b guess) int { return a.cost - b.cost })
	tried, whole := map[[2]string]bool{}, false
	for _, g := range guesses {
		key, n := [2]string{g.each, g.field.Selector}, len(found.Suggestions)
		if tried[key] || n == maxSuggestions || n > 1 && g.positional || whole && g.partial {
			continue
		}
		tried[key] = true
		if s := g.run(resp); slices.ContainsFunc(s.Values, func(v string) bool { return strings.Contains(squash(v), want) }) {
			found.Suggestions, whole = append(found.Suggestions, s), whole || !g.partial
		}
	}
	return found, nil
}

// run applies the guess as a crawl would.
func (g guess) run(resp *components.Response) Suggestion {
	s := Suggestion{Layout: Layout{g.each, []parser.Field{g.field}}, Positional: g.positional}
	items, _ := s.Layout.read(resp) // a guess that fails has no values
	s.Blocks = len(items)
	for _, item := range items {
		if text, ok := item[0].Value.(string); ok {
			s.Values = append(s.Values, text)
		}
	}
	return s
}

func (d *document) searchScripts(text string) (inScript, scripted bool) {
	quoted, _ := json.Marshal(text) // a string cannot fail
	for _, e := range d.elements {
		if e.tag == "script" && !strings.Contains(e.attr("type"), "ld+json") {
			source := squash(e.text())
			scripted = true
			inScript = inScript || strings.Contains(source, squash(text)) || strings.Contains(source, squash(string(quoted[1:len(quoted)-1])))
		}
	}
	return inScript, scripted
}

// guesses returns, for the first few places of a text, a selector on the page
// and one within the nearest block that repeats.
func (d *document) guesses(text string) (guesses []guess) {
	const most = 8
	places := d.places(text)
	places = slices.CompactFunc(places, func(a, b place) bool {
		return a.suffix() == b.suffix() && a.attr == "" && a.element.overlaps(b.element)
	})
	for _, p := range places[:min(len(places), most)] {
		alone := p.choose(true)
		inBlock, repeats := p.guessInBlock()
		if repeats {
			guesses = append(guesses, inBlock)
		}
		if !repeats || len(alone.matches) == 1 && !alone.chain.isPositional() && !alone.chain.quotes() {
			g := p.guess(alone.chain.String()+p.suffix(), p.name(alone.chain), alone.total())
			g.positional = alone.chain.isPositional()
			guesses = append(guesses, g)
		}
	}
	return guesses
}

func (p place) guess(selector, name string, cost int) guess {
	g := guess{field: parser.Field{Name: name, Selector: selector}, cost: cost + p.cost(), partial: p.partial}
	if p.attr == "href" || p.attr == "src" {
		g.field.Type = "url"
	}
	return g
}

func (p place) guessInBlock() (guess, bool) {
	for _, g := range groupsAround(p.element) {
		r := g.record(g.blockOf(p.element))
		c := r.columnAt(p)
		css, hint := r.table.selector(c)
		positional := strings.Contains(css, ":nth-of-type")
		// Positions hold from block to block only in what a template has made.
		if first := g.blocks[0]; positional && first.tag != "tr" && first.mainClass() == "" {
			continue
		}
		each := g.each()
		result := p.guess(css, p.name(nil), each.total()+costTag)
		if p.attr == "" {
			result.field.Name = fieldName(cmp.Or(hint, p.element.mainClass()))
		}
		result.each, result.positional = each.chain.String(), positional || each.chain.isPositional()
		return result, true
	}
	return guess{}, false
}
