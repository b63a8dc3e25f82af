// Package finder suggests selectors for a value that is seen on a page.
package finder

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/parser"
	"github.com/trawl/trawl/components/selector"
	"github.com/trawl/trawl/internal/markup/readable"
)

// A Suggestion is a field that was run on the page, and gave the value.
type Suggestion struct {
	Each       string   // the repeating block, or "" for the whole page
	Field      string   // as NAME=SELECTOR
	Values     []string // what it gave: one for each block that has a value
	Blocks     int
	Positional bool // it counts siblings, for want of anything better
}

// A Result says where a value is.
type Result struct {
	Suggestions []Suggestion // the best first
	InScript    bool         // a script's source has the value
	Scripted    bool         // the page has scripts, which may fetch it
}

const maxSuggestions = 5

// A needle is the text that is looked for, without case or spare white space.
type needle string

func normal(text string) string { return strings.ToLower(readable.Fold(text)) }

func (n needle) in(text string) bool { return strings.Contains(normal(text), string(n)) }
func (n needle) is(text string) bool { return normal(text) == string(n) }

// A guess is a suggestion that has yet to be run.
type guess struct {
	each, name, selector string
	positional, partial  bool // partial: the value is only part of what it gives
	vague                bool // it matches other things too, or leans on a common tag
}

// Find looks for text in an HTML, XML or JSON response.
func Find(ctx context.Context, resp *components.Response, text string) (result Result, err error) {
	want := needle(normal(text))
	if want == "" {
		return result, errors.New("there is no text to find")
	}
	var guesses []guess
	if doc, err := selector.JSON(resp.Text()); err == nil {
		guesses = guessPaths(doc.Source(), want)
	} else {
		root, err := selector.Markup(resp)
		if err != nil {
			return result, err
		}
		s := search{want: want}
		s.walk(root.Element(), 0, true)
		result.InScript, result.Scripted = s.inScript, s.scripted
		guesses = append(s.guesses(root.Element()), guessLinkedData(resp, want)...)
	}

	rank := func(g guess) int { return 4*boolToInt(g.partial) + 2*boolToInt(g.positional) + boolToInt(g.vague) }
	slices.SortStableFunc(guesses, func(a, b guess) int { return rank(a) - rank(b) })
	tried, whole := map[[2]string]bool{}, false
	for _, g := range guesses {
		key, found := [2]string{g.each, g.selector}, len(result.Suggestions)
		if found == maxSuggestions || found > 1 && g.positional || whole && g.partial {
			break
		}
		if s := g.run(ctx, resp); !tried[key] && slices.ContainsFunc(s.Values, want.in) {
			result.Suggestions, whole = append(result.Suggestions, s), whole || !g.partial
		}
		tried[key] = true
	}
	return result, ctx.Err()
}

// run reads the guess as -f would, and applies it as a crawl would.
func (g guess) run(ctx context.Context, resp *components.Response) Suggestion {
	s := Suggestion{Each: g.each, Field: fieldName(g.name) + "=" + g.selector, Positional: g.positional}
	field, err := parser.ParseField(s.Field)
	if err != nil {
		return s
	}
	parsed, err := parser.Fields([]parser.Field{field}, &parser.Options{Each: g.each}).Parse(ctx, resp)
	if err != nil {
		return s
	}
	s.Blocks = len(parsed.Items)
	for _, item := range parsed.Items {
		if text, ok := item[0].Value.(string); ok {
			s.Values = append(s.Values, text)
		}
	}
	return s
}

// fieldName makes a name of the last words of a class, a key or a label.
func fieldName(hint string) string {
	words := regexp.MustCompile(`\pL+`).FindAllString(strings.ToLower(hint), -1)
	return cmp.Or(strings.Join(words[max(len(words)-2, 0):], "_"), "value")
}

func boolToInt(b bool) int {
	if b {
		return 1
	}
	return 0
}
