package auto

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/parser"
)

// A leaf is a JSON value that has a text.
type leaf struct {
	path    jsonPath
	partial bool
}

// leaves returns the first few values that are a text, then those that have it.
func leaves(doc gjson.Result, text string) []leaf {
	want := squash(text)
	var whole, partial []leaf
	walkTexts(doc, func(path jsonPath, value string) {
		switch value = squash(value); {
		case value == want && len(whole) < maxPlaces:
			whole = append(whole, leaf{path: slices.Clone(path)})
		case value != want && strings.Contains(value, want) && len(partial) < maxPlaces:
			partial = append(partial, leaf{slices.Clone(path), true})
		}
	})
	return append(whole, partial...)
}

// block returns the place in the leaf's path of its record: an object of the
// outermost list, else a value of it. It returns -1 if the leaf is in no list.
func (l leaf) block() int {
	if i := slices.IndexFunc(l.path, func(s pathStep) bool { return s.arrayLen > 1 && s.isObject && s.leadsToRecord() }); i >= 0 {
		return i
	}
	return slices.IndexFunc(l.path, pathStep.leadsToRecord)
}

func (l leaf) guess(selector string) guess {
	const costPartial = 60
	g := guess{field: parser.Field{Name: "value", Selector: selector}, partial: l.partial}
	if names := l.path.names(); len(names) > 0 {
		g.field.Name = fieldName(names[len(names)-1])
	}
	if l.partial {
		g.cost = costPartial
	}
	return g
}

// guessPaths returns the paths to a text. The prefix leads to the document.
func guessPaths(source, text, prefix string) (guesses []guess) {
	for _, l := range leaves(gjson.Parse(source), text) {
		block := l.block()
		rest := l.path[block+1:]
		g := l.guess(rest.String())
		if block >= 0 {
			g.each = prefix + l.path[:block].byContent().String()
		} else {
			rest = rest.byContent()
			g.field.Selector = prefix + rest.String()
		}
		if slices.ContainsFunc(rest, func(s pathStep) bool { return s.arrayLen > 1 }) {
			g.positional = true
			g.cost += costPositional
		}
		guesses = append(guesses, g)
	}
	return guesses
}

// guessLinkedData returns the ready-made fields that read a text from a page's JSON-LD.
func guessLinkedData(resp *components.Response, text string) (guesses []guess) {
	list, _ := readyMade(resp, "jsonld").(json.RawMessage)
	doc := gjson.ParseBytes(list)
	for _, l := range leaves(doc, text) {
		if len(l.path) < 2 {
			continue
		}
		names := l.path.names()
		if kinds := doc.Get(l.path[0].key + `.\@type`).Array(); len(kinds) > 0 {
			names = slices.Insert(names, 0, kinds[0].Str)
		}
		g := l.guess("extract:jsonld:" + strings.Join(names, "."))
		g.cost += costTag
		guesses = append(guesses, g)
	}
	return guesses
}
