package auto

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/parser"
)

// A pathStep is one step of a path into JSON.
type pathStep struct {
	key      string
	arrayLen int // the length of the array that key indexes, or 0 in an object
	object   bool
}

// A leaf is a JSON value that has a text.
type leaf struct {
	path    []pathStep
	partial bool
}

// walkJSON calls visit with each string, number and truth value of a document.
func walkJSON(v gjson.Result, path []pathStep, visit func(path []pathStep, text string)) {
	switch {
	case len(path) > maxJSONDepth:
	case v.IsArray():
		all := v.Array()
		for i, member := range all {
			walkJSON(member, append(path, pathStep{strconv.Itoa(i), len(all), member.IsObject()}), visit)
		}
	case v.IsObject():
		v.ForEach(func(key, member gjson.Result) bool {
			walkJSON(member, append(path, pathStep{key: key.Str}), visit)
			return true
		})
	case v.Type == gjson.String:
		visit(path, v.Str)
	default:
		visit(path, v.Raw)
	}
}

// leaves returns the first few values that are a text, then those that have it.
func leaves(doc gjson.Result, text string) []leaf {
	want := squash(text)
	var whole, partial []leaf
	walkJSON(doc, nil, func(path []pathStep, value string) {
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
	if i := slices.IndexFunc(l.path, func(s pathStep) bool { return s.arrayLen > 1 && s.object }); i >= 0 {
		return i
	}
	return slices.IndexFunc(l.path, func(s pathStep) bool { return s.arrayLen > 0 })
}

func (l leaf) guess(selector string) guess {
	const costPartial = 60
	g := guess{field: parser.Field{Name: "value", Selector: selector}, partial: l.partial}
	if names := keys(l.path); len(names) > 0 {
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
		g := l.guess(spellSteps(rest))
		if block >= 0 {
			g.each = prefix + spellSteps(l.path[:block])
		} else {
			g.field.Selector = prefix + g.field.Selector
		}
		if slices.ContainsFunc(rest, func(s pathStep) bool { return s.arrayLen > 1 }) {
			g.positional = true
			g.cost += costPositional
		}
		guesses = append(guesses, g)
	}
	return guesses
}

func spellSteps(path []pathStep) string {
	var parts []string
	for _, s := range path {
		parts = append(parts, gjson.Escape(s.key))
	}
	return spellPath(parts)
}

// keys returns a path without its indexes.
func keys(path []pathStep) (names []string) {
	for _, s := range path {
		if s.arrayLen == 0 {
			names = append(names, s.key)
		}
	}
	return names
}

// guessLinkedData returns the ready-made fields that read a text from a page's JSON-LD.
func guessLinkedData(resp *components.Response, text string) (guesses []guess) {
	list, _ := readyMade(resp, "jsonld").(json.RawMessage)
	doc := gjson.ParseBytes(list)
	for _, l := range leaves(doc, text) {
		if len(l.path) < 2 {
			continue
		}
		names := keys(l.path)
		if kinds := doc.Get(l.path[0].key + `.\@type`).Array(); len(kinds) > 0 {
			names = slices.Insert(names, 0, kinds[0].Str)
		}
		g := l.guess("extract:jsonld:" + strings.Join(names, "."))
		g.cost += costTag
		guesses = append(guesses, g)
	}
	return guesses
}
