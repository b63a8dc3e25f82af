// Package extract has ready-made fields: values that any page can be asked
// for by name, with no selector. [Lookup] finds one and [List] describes them
// all. The fields that judge a page's content are in package content.
package extract

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/naming"
)

// A Func takes one value from a response: one that a [components.Field] may
// hold, or nil if there is none. It must be safe for concurrent use, and must
// not change the response or its tree.
type Func func(*components.Response) (any, error)

// A Field is a Func with the kind of its values.
type Field struct {
	Get  Func
	Kind components.Kind

	// OfNode, if set, gives one node of the page, whole, in the form in which Get
	// gives the page. The type markdown is read with that of the field markdown.
	OfNode func(*components.Response, *html.Node) (string, error)
}

// A Usage describes a ready-made field.
type Usage struct {
	Spec string // as given to Lookup, with any argument in capitals
	Help string // one line
}

// An entry makes the fields of one Spec.
type entry struct {
	Usage
	kind components.Kind
	make func(arg string) (Func, error) // nil for the fields of package content
}

// split cuts a spec after the mark that starts its argument.
func split(spec string) (head, arg string) {
	if i := strings.IndexAny(spec, ":="); i >= 0 {
		return spec[:i+1], spec[i+1:]
	}
	return spec, ""
}

// List describes every ready-made field, those of package content last.
func List() []Usage {
	var list []Usage
	for _, e := range entries() {
		list = append(list, e.Usage)
	}
	return list
}

// Lookup returns the field that spec names, such as "title", "header:Server"
// or "count=price".
func Lookup(spec string) (Field, error) {
	head, arg := split(spec)
	for _, e := range entries() {
		name, param := split(e.Spec)
		switch {
		case name != head:
			continue
		case e.make == nil:
			return Field{}, fmt.Errorf("the field %q is in package extract/content; set parser.Options.Extract to content.Fields()", spec)
		case param != "" && param != "VALUE" && strings.TrimSpace(arg) == "":
			return Field{}, fmt.Errorf("the field %q lacks its %s; write %s", spec, param, e.Spec)
		}
		get, err := e.make(arg)
		if err != nil {
			return Field{}, fmt.Errorf("the field %q: %w", spec, err)
		}
		return Field{Get: get, Kind: e.kind}, nil
	}
	if near := nearest(head); near != "" {
		return Field{}, fmt.Errorf("no ready-made field is named %q; did you mean %q?", spec, near)
	}
	return Field{}, fmt.Errorf("no ready-made field is named %q; give it a selector, or pick one from docs/fields.md", spec)
}

// nearest returns the Spec whose name is within a slip or two of head, if any.
func nearest(head string) string {
	specs := map[string]string{}
	for _, e := range entries() {
		name, _ := split(e.Spec)
		specs[strings.TrimRight(name, ":=")] = e.Spec
	}
	return specs[naming.Closest(strings.TrimRight(head, ":="), slices.Sorted(maps.Keys(specs)))]
}
