package parser

import (
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/antchfx/htmlquery"
	"golang.org/x/net/html"

	"github.com/trawl/trawl/components/selector"
	"github.com/trawl/trawl/internal/markup/readable"
)

// An entry is a name and a value to submit.
type entry struct {
	name, value string
	file        bool // a file input with no file chosen
}

// entries returns what the form submits. Given values stand where their first
// control does, or else at the end.
func (f *form) entries(given url.Values) (entries []entry) {
	placed := map[string]bool{}
	place := func(name string) {
		if !placed[name] {
			for _, value := range given[name] {
				entries = append(entries, entry{name: name, value: value})
			}
		}
		placed[name] = true
	}
	checked := map[string]*html.Node{} // of each group of radio buttons, the last
	for _, c := range f.controls {
		if controlType(c) == "radio" && readable.HasAttr(c, "checked") {
			checked[readable.Attr(c, "name")] = c
		}
	}
	for _, c := range f.controls {
		name, typ := readable.Attr(c, "name"), controlType(c)
		switch {
		case isSubmit(c) && c != f.button, typ == "button", typ == "reset":
		case given.Has(name):
			place(name)
		case typ == "image":
			if name != "" {
				name += "."
			}
			entries = append(entries, entry{name: name + "x", value: "0"}, entry{name: name + "y", value: "0"})
		case name != "" && (typ != "radio" || checked[name] == c):
			for _, value := range controlValues(c, typ) {
				entries = append(entries, entry{name, value, typ == "file"})
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		place(name)
	}
	return entries
}

func controlValues(c *html.Node, typ string) []string {
	value := readable.Attr(c, "value")
	switch typ {
	case "select":
		return selectedOptions(c)
	case "textarea":
		value = htmlquery.InnerText(c)
	case "checkbox", "radio":
		if !readable.HasAttr(c, "checked") {
			return nil
		}
		if !readable.HasAttr(c, "value") {
			value = "on"
		}
	case "submit":
		if c.Data == "input" && !readable.HasAttr(c, "value") {
			value = "Submit"
		}
	case "file":
		value = ""
	case "hidden":
	default:
		value = strings.NewReplacer("\r", "", "\n", "").Replace(value)
	}
	return []string{value}
}

func selectedOptions(list *html.Node) (values []string) {
	off := func(option *html.Node) bool {
		return readable.HasAttr(option, "disabled") || is(option.Parent, "optgroup") && readable.HasAttr(option.Parent, "disabled")
	}
	var selected, first []*html.Node
	for n := range list.Descendants() {
		if is(n, "option") && readable.HasAttr(n, "selected") {
			selected = append(selected, n)
		} else if is(n, "option") && first == nil && !off(n) {
			first = []*html.Node{n}
		}
	}
	size, _ := strconv.Atoi(readable.Attr(list, "size"))
	switch {
	case readable.HasAttr(list, "multiple"):
	case selected != nil:
		selected = selected[len(selected)-1:]
	case size <= 1:
		selected = first
	}
	for _, option := range slices.DeleteFunc(selected, off) {
		value, ok := selector.HTML(option).Attr("value")
		if !ok {
			value = selector.HTML(option).Text()
		}
		values = append(values, value)
	}
	return values
}
