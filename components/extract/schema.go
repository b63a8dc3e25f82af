package extract

import (
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"
	"golang.org/x/net/html"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/extract/internal/dom"
)

// A graph is a page's structured data in one syntax, as JSON-LD objects that may
// refer to each other by @id.
type graph struct {
	objects []gjson.Result
	damaged []damagedBlock
	err     error // fails the field

	byID  map[string]gjson.Result
	tried map[reference]bool
}

type reference struct {
	id       string
	keysLeft int
}

// A syntax reads one way of writing structured data.
type syntax func(*components.Response, *html.Node) graph

// allObjects makes a field that lists every object. If there are none, a block
// that cannot be read is an error.
func allObjects(syntaxes ...syntax) Func {
	return dom.OnTree(func(resp *components.Response, doc *html.Node) (any, error) {
		var objects []string
		var damage error
		for _, read := range syntaxes {
			g := read(resp, doc)
			if g.err != nil {
				return nil, g.err
			}
			for _, object := range g.objects {
				objects = append(objects, object.Raw)
			}
			damage = errors.Join(damage, g.damageTo(""))
		}
		if objects == nil {
			return nil, damage
		}
		return json.RawMessage("[" + strings.Join(objects, ",") + "]"), nil
	})
}

// valueAt makes the fields that follow a path in each syntax in turn. They give
// text whatever the JSON type, as sites write one property now as a number and
// now as a string.
func valueAt(syntaxes ...syntax) func(string) (Func, error) {
	return func(path string) (Func, error) {
		keys := strings.Split(path, ".")
		if slices.Contains(keys, "") {
			return nil, errors.New("write the path as names between dots, such as offers.price")
		}
		return dom.OnTree(func(resp *components.Response, doc *html.Node) (any, error) {
			var failure error
			for _, read := range syntaxes {
				g := read(resp, doc)
				if found := g.lookup(keys); found != "" {
					return strings.Clone(found), nil
				}
				failure = errors.Join(failure, g.err, g.damageTo(`"`+keys[len(keys)-1]+`"`))
			}
			return nil, failure
		}), nil
	}
}

// damageTo returns the error of the first damaged block that holds a text.
func (g *graph) damageTo(text string) error {
	for _, block := range g.damaged {
		if strings.Contains(block.text, text) {
			return block.err
		}
	}
	return nil
}

// lookup returns the first value at a path, which may start with a type.
func (g *graph) lookup(keys []string) string {
	if typed := g.outermost(keys[0]); typed != nil {
		return g.findInAny(typed, keys[1:])
	}
	if found := g.findInAny(g.objects, keys); found != "" {
		return found
	}
	return g.findInAny(g.objects, append([]string{"mainEntity"}, keys...))
}

func (g *graph) findInAny(objects []gjson.Result, keys []string) string {
	for _, object := range objects {
		if found := g.find(object, keys); found != "" {
			return found
		}
	}
	return ""
}

// maxLevels bounds the search for nested objects, each level of which reads them all again.
const maxLevels = 8

// outermost returns the objects of a type at the first level that has any. So a
// page's product is found under mainEntity, but not its accessories in its place.
func (g *graph) outermost(name string) (typed []gjson.Result) {
	level := g.objects
	for range maxLevels {
		for _, object := range level {
			if hasType(object, name) {
				typed = append(typed, object)
			}
		}
		if typed != nil || !unicode.IsUpper(rune(name[0])) { // a property's name starts in lower case
			break
		}
		level = within(level)
	}
	return typed
}

// within returns the objects that are the values of some objects' properties.
func within(objects []gjson.Result) (inner []gjson.Result) {
	for _, object := range objects {
		for _, value := range object.ForEach {
			inner = append(inner, slices.DeleteFunc(value.Array(), func(v gjson.Result) bool { return !v.IsObject() })...)
		}
	}
	return inner
}

func hasType(object gjson.Result, name string) bool {
	return slices.ContainsFunc(object.Get(`\@type`).Array(), func(t gjson.Result) bool { return t.Str == name || dom.LocalName(t.Str) == name })
}

// find returns the first value at the path, trying each element of a list.
func (g *graph) find(v gjson.Result, keys []string) string {
	switch {
	case len(keys) == 0 && v.Type == gjson.String:
		return strings.TrimSpace(unescapeEntities(v.Str))
	case len(keys) == 0 && v.Type != gjson.Null:
		return v.Raw
	case len(keys) == 0:
	case v.IsArray():
		elements := v.Array()
		if i, err := strconv.Atoi(keys[0]); err == nil && i >= 0 && i < len(elements) {
			return g.find(elements[i], keys[1:])
		}
		for _, e := range elements {
			if !e.IsObject() {
				continue
			}
			if found := g.find(e, keys); found != "" {
				return found
			}
		}
	case v.IsObject():
		if child := v.Get(gjson.Escape(keys[0])); child.Exists() {
			return g.find(child, keys[1:])
		}
		return g.find(g.follow(reference{v.Get(`\@id`).Str, len(keys)}), keys)
	}
	return ""
}

// follow returns the object that ref names, the first time that it is asked.
func (g *graph) follow(ref reference) gjson.Result {
	if ref.id == "" || g.tried[ref] {
		return gjson.Result{}
	}
	if g.byID == nil {
		g.byID, g.tried = map[string]gjson.Result{}, map[reference]bool{}
		for _, object := range slices.Backward(g.objects) {
			g.byID[object.Get(`\@id`).Str] = object
		}
	}
	g.tried[ref] = true
	return g.byID[ref.id]
}

// unescapeEntities undoes the "&amp;" that templates leave in strings, but
// not the "&copy=1" of a URL.
func unescapeEntities(s string) string {
	if !strings.Contains(s, ";") {
		return s
	}
	return html.UnescapeString(s)
}
