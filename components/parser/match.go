package parser

import (
	"encoding/json"
	"strings"

	"github.com/trawl/trawl/components/selector"
	"github.com/trawl/trawl/internal/markup/xmltree"
	"github.com/trawl/trawl/internal/record/value"
)

// A match is what a source finds, and what others then look within.
type match struct {
	node  selector.Node
	value any // if not nil, in place of node: a row's Record, or a value as in components.Field
}

type whole struct{}

var wholePage = match{value: whole{}}

// matchOf lets paths look into a value that is JSON.
func matchOf(v any) (match, error) {
	if raw, ok := v.(json.RawMessage); ok {
		n, err := selector.JSON(string(raw))
		return match{node: n}, err
	}
	return match{value: v}, nil
}

// elements returns the elements of a list, or else the match alone.
func (m match) elements() ([]match, error) {
	list, ok := m.value.([]any)
	if raw := m.node.JSON(); len(raw) > 0 && raw[0] == '[' {
		var raws []json.RawMessage
		if err := json.Unmarshal(raw, &raws); err != nil {
			return nil, err
		}
		for _, raw := range raws {
			list = append(list, raw)
		}
	} else if !ok {
		return []match{m}, nil
	}
	var all []match
	for _, v := range list {
		element, err := matchOf(v)
		if err != nil {
			return nil, err
		}
		all = append(all, element)
	}
	return all, nil
}

// isData reports whether m is structured data already, and not text to be read.
func (m match) isData() bool { return m.value != nil || m.node.JSON() != nil }

// text returns what a match holds for a field of the given type.
func (m match) text(t valueType) string {
	if m.value != nil {
		if t == typeJSON {
			return string(value.AppendJSON(nil, m.value, false))
		}
		if text, ok := m.value.(string); ok {
			return text
		}
		return string(value.AppendText(nil, m.value, true))
	}
	element := m.node.Element()
	switch {
	case t == typeHTML && element != nil, t == typeJSON && element == nil:
		return m.node.Source()
	case element == nil:
	case t == typeURL:
		return m.href()
	default:
		if text, ok := m.node.Attr(valueAttr(element.Data, t)); ok {
			return strings.TrimSpace(text)
		}
	}
	return m.node.Text()
}

// valueAttr names the attribute in which an element keeps its value, if any.
func valueAttr(element string, t valueType) string {
	switch {
	case element == "meta":
		return "content"
	case element == "input", element == "data" && t != typeText:
		return "value"
	case element == "time" && (t == typeDate || t == typeTime):
		return "datetime"
	}
	return ""
}

// isMachineReadable reports whether m's text is from an attribute that programs
// read, and that is therefore written the same in every language.
func (m match) isMachineReadable() bool {
	name := m.node.AttrName()
	if element := m.node.Element(); element != nil {
		name = valueAttr(element.Data, typeFloat)
		if _, ok := m.node.Attr(name); !ok {
			return false
		}
	}
	switch name {
	case "value":
		typ, _ := m.node.Attr("type")
		return !strings.EqualFold(typ, "text") // a text box shows its value to people
	case "content", "min", "max", "step", "aria-valuenow", "aria-valuemin", "aria-valuemax":
		return true
	}
	return strings.HasPrefix(name, "data-")
}

// href returns the address that an element stands for: its own, that of the
// first link in it, or that of the link around it. An XML element
// with none has its address as text.
func (m match) href() string {
	element := m.node.Element()
	for _, name := range [...]string{"href", "src", "url", valueAttr(element.Data, typeURL)} {
		if href, ok := m.node.Attr(name); ok {
			return href
		}
	}
	for n := range element.Descendants() {
		if href, ok := selector.HTML(n).Attr("href"); ok && n.Data == "a" {
			return href
		}
	}
	for n := range element.Ancestors() {
		if href, ok := selector.HTML(n).Attr("href"); ok && n.Data == "a" {
			return href
		}
	}
	// A page's words, such as the "Next" of a disabled button, are no address.
	if text := m.node.Text(); element.Namespace == xmltree.Namespace || strings.HasPrefix(text, "http://") || strings.HasPrefix(text, "https://") {
		return text
	}
	return ""
}
