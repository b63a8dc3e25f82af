package parser

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/selector"
	"github.com/trawl/trawl/internal/markup/readable"
)

// Form returns the request that a browser would make on submitting a form of the
// page, with its hidden fields and defaults, in its encoding and charset.
//
// which selects the form, its button to press, or anything else in it. When
// empty, it is the form that has all the fields that values names. Unless which
// or values names a button, the first is pressed, as the Enter key would. An
// ASP.NET postback link counts as a button.
//
// values replace the form's own; a name with no values is left out. Errors
// quote no value.
func Form(resp *components.Response, which string, values url.Values) (*components.Request, error) {
	doc, err := resp.HTML()
	if err != nil {
		return nil, fmt.Errorf("form: %w", err)
	}
	f, picked, err := pickForm(doc, which, values)
	if err != nil {
		return nil, fmt.Errorf("form: %w", err)
	}
	req, err := f.submit(resp, picked, values)
	if err != nil {
		return nil, fmt.Errorf("form: %w", err)
	}
	return req, nil
}

func (f *form) submit(resp *components.Response, picked *html.Node, values url.Values) (*components.Request, error) {
	if picked != nil && !isButton(picked) {
		if p, ok := scriptedPostback(readable.Attr(cmp.Or(closest(picked, "a"), picked), "href"), picked); ok {
			return f.post(resp, p, values)
		}
	}
	f.button = f.pickButton(picked, values)
	return f.request(resp, f.entries(values))
}

type form struct {
	element  *html.Node
	controls []*html.Node // those that are not disabled, in order
	button   *html.Node   // the one pressed, or nil
}

func is(n *html.Node, names ...string) bool {
	return n.Type == html.ElementNode && n.Namespace == "" && slices.Contains(names, n.Data)
}

// closest returns the nearest ancestor with one of the names, or nil.
func closest(n *html.Node, names ...string) *html.Node {
	for a := range n.Ancestors() {
		if is(a, names...) {
			return a
		}
	}
	return nil
}

// findForms returns a page's forms, each with the controls that it owns.
func findForms(doc *html.Node) (forms []*form) {
	byElement, byID := map[*html.Node]*form{}, map[string]*form{}
	for n := range doc.Descendants() {
		if is(n, "form") && closest(n, "template") == nil {
			f := &form{element: n}
			forms, byElement[n] = append(forms, f), f
			if id := readable.Attr(n, "id"); id != "" && byID[id] == nil {
				byID[id] = f
			}
		}
	}
	// A form opened between a table's rows is left empty in the tree, yet owns
	// the controls that follow it in that table.
	var inTable *form
	for n := range doc.Descendants() {
		if is(n, "form") {
			inTable = nil
			if is(n.Parent, "table", "tbody", "thead", "tfoot", "tr") {
				inTable = byElement[n]
			}
		}
		if !is(n, "input", "button", "select", "textarea") || isDisabled(n) {
			continue
		}
		owner := byElement[closest(n, "form")]
		if readable.HasAttr(n, "form") {
			owner = byID[readable.Attr(n, "form")]
		} else if owner == nil && inTable != nil && within(n, closest(inTable.element, "table")) {
			owner = inTable
		}
		if owner != nil {
			owner.controls = append(owner.controls, n)
		}
	}
	return forms
}

func within(n, outer *html.Node) bool {
	for ; n != nil && outer != nil; n = n.Parent {
		if n == outer {
			return true
		}
	}
	return false
}

func isDisabled(control *html.Node) bool {
	for n := control; n.Parent != nil; n = n.Parent {
		if is(n.Parent, "template", "datalist") || is(n.Parent, "fieldset") && readable.HasAttr(n.Parent, "disabled") && !is(n, "legend") {
			return true
		}
	}
	return readable.HasAttr(control, "disabled")
}

// pickForm also returns the element that which selected, if any.
func pickForm(doc *html.Node, which string, values url.Values) (*form, *html.Node, error) {
	forms := findForms(doc)
	if len(forms) == 0 {
		return nil, nil, errors.New("the page has none; if a script makes it, render the page")
	}
	if which == "" {
		f, err := formWith(forms, values)
		return f, nil, err
	}
	s, err := selector.Compile(which)
	if err != nil {
		return nil, nil, err
	}
	match, _, err := s.First(selector.HTML(doc))
	picked := match.Element()
	if picked == nil {
		return nil, nil, cmp.Or(err, fmt.Errorf("`%s` matches no element", which))
	}
	if is(picked, "input", "button") && isSubmit(picked) && isDisabled(picked) {
		return nil, nil, fmt.Errorf("the button `%s` is disabled; select the form, and give the button's name and value", which)
	}
	f := formOf(forms, picked)
	if f == nil {
		return nil, nil, fmt.Errorf("`%s` matches a <%s> that is in no form", which, picked.Data)
	}
	return f, picked, nil
}

// formOf returns the form that owns, holds or lies in an element, or nil.
func formOf(forms []*form, n *html.Node) *form {
	for _, owns := range []func(*form) bool{
		func(f *form) bool { return slices.Contains(f.controls, n) },
		func(f *form) bool { return within(n, f.element) },
		func(f *form) bool { return within(f.element, n) },
	} {
		if i := slices.IndexFunc(forms, owns); i >= 0 {
			return forms[i]
		}
	}
	return nil
}

// formWith returns the form that has all the named fields. Of a login and a
// sign-up form that both do, it is the one that asks for less.
func formWith(forms []*form, values url.Values) (*form, error) {
	var best *form
	fewest := 0
	for _, f := range forms {
		has, others := map[string]bool{}, 0
		for _, c := range f.controls {
			if name := readable.Attr(c, "name"); values.Has(name) {
				has[name] = true
			} else if len(values) > 0 && slices.Contains([]string{"text", "email", "password", "tel"}, controlType(c)) {
				others++
			}
		}
		if len(has) == len(values) && (best == nil || others < fewest) {
			best, fewest = f, others
		}
	}
	if best == nil {
		return nil, fmt.Errorf("none of the page's %d has the fields %s; check their names, or select the form to add them to",
			len(forms), strings.Join(slices.Sorted(maps.Keys(values)), ", "))
	}
	return best, nil
}

// controlType returns an input's or a button's type, or another control's name.
func controlType(n *html.Node) string {
	typ := strings.ToLower(readable.Attr(n, "type"))
	switch {
	case n.Data == "input":
		return cmp.Or(typ, "text")
	case n.Data != "button":
		return n.Data
	case typ == "button" || typ == "reset":
		return typ
	}
	return "submit"
}

func isSubmit(n *html.Node) bool { return controlType(n) == "submit" || controlType(n) == "image" }

func (f *form) pickButton(picked *html.Node, values url.Values) *html.Node {
	for _, wanted := range []func(*html.Node) bool{
		func(b *html.Node) bool { return within(picked, b) },
		func(b *html.Node) bool {
			return slices.Contains(values[readable.Attr(b, "name")], readable.Attr(b, "value"))
		},
		func(b *html.Node) bool { return len(values[readable.Attr(b, "name")]) > 0 },
		func(*html.Node) bool { return true },
	} {
		for _, c := range f.controls {
			if isSubmit(c) && wanted(c) {
				return c
			}
		}
	}
	return nil
}
