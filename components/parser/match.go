package parser

import (
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/trawl/trawl/components/selector"
	"github.com/trawl/trawl/internal/markup/readable"
	"github.com/trawl/trawl/internal/markup/xmltree"
	"github.com/trawl/trawl/internal/record/value"
)

// A match is what a source finds, and what others then look within.
type match struct {
	node  selector.Node
	value any // if not nil, in place of node: a Record, a table's extract.Row, or a value as in components.Field

	isCell bool // a column picked it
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
		for _, element := range gjson.ParseBytes(raw).ForEach {
			list = append(list, json.RawMessage(element.Raw))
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
		if text, ok := readable.Stated(element, t.readAs()); ok {
			return text
		}
	}
	return m.shown(t)
}

// shown returns the text that the page shows for a match.
func (m match) shown(t valueType) string {
	if element := m.node.Origin(); element != nil && element.Namespace != xmltree.Namespace && t.readAs() == readable.Number {
		return readable.AmountText(element)
	}
	return m.node.Text()
}

// isMachineReadable reports whether m's text is from an attribute that programs
// read, and that is therefore written the same in every language.
func (m match) isMachineReadable() bool {
	name := m.node.AttrName()
	if element := m.node.Element(); element != nil {
		if _, ok := readable.Stated(element, readable.Number); !ok || element.Data == "select" {
			return false
		}
		name = "value"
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

// href returns the address that an element stands for. An XML element or a
// table's cell with none has its address as text.
func (m match) href() string {
	element := m.node.Element()
	if address, ok := readable.Address(element); ok {
		return address
	}
	// A page's words, such as the "Next" of a disabled button, are no address.
	text := m.node.Text()
	if m.isCell || element.Namespace == xmltree.Namespace || strings.HasPrefix(text, "http://") || strings.HasPrefix(text, "https://") {
		return text
	}
	return ""
}
