package extract

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/extract/internal/dom"
)

// linkedObjects returns the page's JSON-LD objects, with lists and graphs
// opened. Like a search engine, it passes over a block that is not JSON.
func linkedObjects(doc *html.Node) (objects []gjson.Result) {
	for n := range dom.All(doc, atom.Script) {
		kind, _, _ := strings.Cut(dom.Attr(n, "type"), ";")
		if n.FirstChild == nil || !strings.EqualFold(strings.TrimSpace(kind), "application/ld+json") {
			continue
		}
		for _, top := range gjson.Parse(cleanJSON(n.FirstChild.Data)).Array() {
			members := top.Get(`\@graph`).Array()
			if len(members) == 0 || top.Get(`\@type`).Exists() {
				members = slices.Insert(members, 0, top)
			}
			objects = append(objects, slices.DeleteFunc(members, func(m gjson.Result) bool { return !m.IsObject() })...)
		}
	}
	return objects
}

// cleanJSON mends what templates do to a block: comments or CDATA around it,
// and line breaks within its strings. It returns "" if that gives no JSON.
func cleanJSON(block string) string {
	if _, rest, ok := strings.Cut(block, "<![CDATA["); ok && !strings.ContainsAny(block[:len(block)-len(rest)], "{") {
		block = rest[:max(strings.LastIndex(rest, "]]>"), 0)]
	}
	start, end := strings.IndexAny(block, "{["), strings.LastIndexAny(block, "}]")
	if start < 0 || end < start {
		return ""
	}
	data := []byte(block[start : end+1])
	for i, c := range data {
		if c < ' ' {
			data[i] = ' '
		}
	}
	var compact bytes.Buffer
	if json.Compact(&compact, data) != nil {
		return ""
	}
	return compact.String()
}

func allLinkedData(_ *components.Response, doc *html.Node) (any, error) {
	list := json.RawMessage{}
	for _, object := range linkedObjects(doc) {
		list = append(append(list, ','), object.Raw...)
	}
	if len(list) == 0 {
		return nil, nil
	}
	list[0] = '['
	return append(list, ']'), nil
}

// linkedData gives text whatever the JSON type, as sites write one property
// now as a number and now as a string.
func linkedData(path string) (Func, error) {
	keys := strings.Split(path, ".")
	if slices.Contains(keys, "") {
		return nil, errors.New("write the path as names between dots, such as offers.price")
	}
	return dom.OnTree(func(_ *components.Response, doc *html.Node) (any, error) {
		g := graph{objects: linkedObjects(doc)}
		for _, object := range g.objects {
			rest := keys
			if slices.ContainsFunc(object.Get(`\@type`).Array(), func(t gjson.Result) bool { return t.Str == keys[0] }) {
				rest = keys[1:]
			}
			if found := g.find(object, rest); found != "" {
				return strings.Clone(found), nil
			}
		}
		return nil, nil
	}), nil
}

// A graph follows paths through objects that refer to each other by @id.
type graph struct {
	objects []gjson.Result
	byID    map[string]gjson.Result
	tried   map[reference]bool
}

type reference struct {
	id       string
	keysLeft int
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
