package auto

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/trawl/trawl/internal/markup/loosejson"
)

// A scriptValue is an object or an array that is written in a script.
type scriptValue struct {
	source string // as JSON
	prefix string // of the selectors that read it, up to and with the >>
}

// scriptValues returns the data in the page's scripts. JSON-LD is left out, since
// it has ready-made fields, and what it lists is mostly the breadcrumbs.
func (d *document) scriptValues() (values []scriptValue) {
	for _, e := range d.elements {
		kind := strings.ToLower(e.attr("type"))
		if e.tag != "script" || strings.Contains(kind, "ld+json") {
			continue
		}
		prefix := "script >> "
		if id := e.attr("id"); isIdentifier(id) && d.kindOfName(id) != generated {
			prefix = "script#" + id + " >> "
		}
		if text := e.text(); strings.Contains(kind, "json") && gjson.Valid(text) {
			values = append(values, scriptValue{source: text, prefix: prefix})
			continue
		}
		literals, _ := loosejson.Literals(e.text()) // those before a fault are good
		for _, l := range literals {
			if l.Name != "" { // a path that starts with the name leads to no other literal
				l.JSON = "{" + string(gjson.AppendJSONString(nil, l.Name)) + ":" + l.JSON + "}"
			}
			values = append(values, scriptValue{source: l.JSON, prefix: prefix})
		}
	}
	return values
}

// listInScripts returns the largest list of records that a script would draw.
func (d *document) listInScripts() (layout Layout, found bool) {
	best := 0.0
	for _, v := range d.scriptValues() {
		list := mainJSONList(v.source)
		if list == nil || list.score <= best || list.length < 3 || !list.hasTitles() {
			continue
		}
		// A path may lead into other scripts as well, or into another literal first.
		if l := list.layout(v.prefix); len(d.find(l.Each)) == list.length {
			layout, found, best = l, true, list.score
		}
	}
	return layout, found
}

// hasTitles reports whether records are about things with names, rather than a
// program's settings.
func (l *jsonList) hasTitles() bool {
	var values int
	var titled bool
	walkTexts(l.records[0], func(path jsonPath, text string) {
		values++
		titled = titled || text != "" && hasAny(words(path[len(path)-1].key), "title", "name", "headline", "text")
	})
	return titled && values > 1
}

// learnFromScripts is [Learn] for values that are only in a script's data.
func (d *document) learnFromScripts(examples []Example) (Layout, bool) {
	for _, v := range d.scriptValues() {
		if layout, err := learnJSON(v.source, examples, v.prefix); err == nil {
			return layout, true
		}
	}
	return Layout{}, false
}

func (d *document) guessInScripts(text string) (guesses []guess) {
	for _, v := range d.scriptValues() {
		guesses = slices.Concat(guesses, guessPaths(v.source, text, v.prefix))
	}
	return guesses
}
