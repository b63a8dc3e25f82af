package finder

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/extract"
)

// A pathStep is one step of a path into JSON.
type pathStep struct {
	key      string
	arrayLen int // the length of the array that key indexes, or 0 in an object
	object   bool
}

// A leaf is a JSON value that has the needle.
type leaf struct {
	path    []pathStep
	partial bool
}

// leaves returns the first few whole matches in a document, then partial ones.
func leaves(doc gjson.Result, want needle) []leaf {
	var found [2][]leaf
	var walk func(gjson.Result, []pathStep)
	walk = func(v gjson.Result, path []pathStep) {
		switch {
		case len(path) > maxDepth:
		case v.IsArray():
			all := v.Array()
			for i, element := range all {
				walk(element, append(path, pathStep{strconv.Itoa(i), len(all), element.IsObject()}))
			}
		case v.IsObject():
			v.ForEach(func(key, member gjson.Result) bool {
				walk(member, append(path, pathStep{key: key.Str}))
				return true
			})
		default:
			text := v.Raw
			if v.Type == gjson.String {
				text = v.Str
			}
			if partial := !want.is(text); want.in(text) && len(found[boolToInt(partial)]) < maxPlaces {
				found[boolToInt(partial)] = append(found[boolToInt(partial)], leaf{slices.Clone(path), partial})
			}
		}
	}
	walk(doc, nil)
	return append(found[0], found[1]...)
}

func guessPaths(doc string, want needle) (guesses []guess) {
	for _, l := range leaves(gjson.Parse(doc), want) {
		g := guess{partial: l.partial}
		if names := keys(l.path); len(names) > 0 {
			g.name = names[len(names)-1]
		}
		// The block is an object of the outermost list, else a value of it.
		block := slices.IndexFunc(l.path, func(h pathStep) bool { return h.arrayLen > 1 && h.object })
		if block < 0 {
			block = slices.IndexFunc(l.path, func(h pathStep) bool { return h.arrayLen > 0 })
		}
		if block >= 0 {
			g.each = spell(l.path[:block])
		}
		rest := l.path[block+1:]
		g.selector, g.positional = spell(rest), slices.ContainsFunc(rest, func(h pathStep) bool { return h.arrayLen > 1 })
		guesses = append(guesses, g)
	}
	return guesses
}

func spell(path []pathStep) string {
	var parts []string
	for _, h := range path {
		parts = append(parts, gjson.Escape(h.key))
	}
	return "path:" + cmp.Or(strings.Join(parts, "."), "@this")
}

// keys returns a path without its indexes.
func keys(path []pathStep) (names []string) {
	for _, h := range path {
		if h.arrayLen == 0 {
			names = append(names, h.key)
		}
	}
	return names
}

func guessLinkedData(resp *components.Response, want needle) (guesses []guess) {
	field, err := extract.Lookup("jsonld")
	if err != nil {
		return nil
	}
	value, _ := field.Get(resp) // a page that has none is no fault
	list, _ := value.(json.RawMessage)
	doc := gjson.ParseBytes(list)
	for _, l := range leaves(doc, want) {
		names := keys(l.path)
		if kinds := doc.Get(l.path[0].key + `.\@type`).Array(); len(kinds) > 0 {
			names = slices.Insert(names, 0, kinds[0].Str)
		}
		guesses = append(guesses, guess{name: names[len(names)-1], selector: "extract:jsonld:" + strings.Join(names, "."), partial: l.partial})
	}
	return guesses
}
