package selector

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/trawl/trawl/internal/markup/loosejson"
	"github.com/trawl/trawl/internal/markup/readable"
	"github.com/trawl/trawl/internal/markup/xmltree"
	"github.com/trawl/trawl/internal/naming"
)

// As returns the node in the form that a language applies to. [Selector.All] and
// [Selector.First] call it; call it yourself to read a node once for several selectors.
//
// For CSS and XPath, a text, an attribute or a JSON string is read as HTML. For a
// path, it is read as JSON, and so is an element's text; a script gives the objects
// and arrays that are written in it, and a dl or a two-column table an object.
// The result is empty if n holds nothing of the kind. It is an error if n holds
// data that cannot be read.
func (n Node) As(l Language) (Node, error) {
	switch {
	case l == Path:
		return n.asData()
	case n.kind == element:
		return n, nil
	case n.kind == jsonValue && n.text[0] == '"':
		return Fragment(n.Text())
	case n.kind == characters && n.text != "", n.kind == attribute:
		return Fragment(n.text)
	}
	return Node{}, nil
}

func (n Node) asData() (Node, error) {
	switch {
	case n.kind == scriptValues, n.kind == jsonValue && n.text[0] != '"':
		return n, nil
	case n.kind == jsonValue:
		if text := n.Text(); startsData(text) && json.Valid([]byte(text)) {
			return JSON(text)
		}
		return n, nil
	case n.kind == element && n.tree.DataAtom == atom.Script:
		kind, _ := n.Attr("type")
		return scriptData(n.Text(), strings.Contains(strings.ToLower(kind), "json"))
	case n.kind != element:
		return scriptData(n.text, false)
	}
	if text := (xpathNode{tree: n.tree}).value(); startsData(text) && json.Valid([]byte(text)) {
		return JSON(text)
	}
	return pairsObject(readable.Pairs(n.tree)), nil
}

func startsData(text string) bool {
	text = strings.TrimSpace(text)
	return text != "" && (text[0] == '{' || text[0] == '[')
}

// scriptData reads a text that may be JSON or code.
func scriptData(text string, declaredJSON bool) (Node, error) {
	if startsData(text) && json.Valid([]byte(text)) {
		return JSON(text)
	}
	var literals []loosejson.Literal
	var err error
	if declaredJSON {
		var values []string
		values, err = loosejson.Mend(text)
		for _, value := range values {
			literals = append(literals, loosejson.Literal{JSON: value})
		}
	} else {
		literals, err = loosejson.Literals(text)
	}
	switch {
	case literals != nil:
		return scriptNode(literals), nil
	case err != nil && (declaredJSON || startsData(text)):
		return Node{}, fmt.Errorf("cannot read %.30q as data: %w", text, err)
	}
	return Node{}, nil
}

// scriptNode joins a script's literals, and a last object of those that have
// names, with a byte that JSON cannot hold.
func scriptNode(literals []loosejson.Literal) Node {
	var values []string
	named := []byte("{")
	for _, l := range literals {
		values = append(values, l.JSON)
		if l.Name != "" {
			named = append(appendKey(named, l.Name), l.JSON...)
		}
	}
	return Node{kind: scriptValues, text: strings.Join(append(values, string(named)+"}"), valueSeparator)}
}

const valueSeparator = "\x00"

// appendKey appends a key to an object that is being written.
func appendKey(object []byte, key string) []byte {
	if len(object) > len("{") {
		object = append(object, ',')
	}
	return append(gjson.AppendJSONString(object, key), ':')
}

func pairsObject(pairs []readable.Pair) Node {
	if pairs == nil {
		return Node{}
	}
	object, names := []byte("{"), naming.Columns{}
	for _, p := range pairs {
		object = gjson.AppendJSONString(appendKey(object, names.Next(p.Name)), p.Value)
	}
	return Node{kind: jsonValue, text: string(object) + "}"}
}

// heldMarkup returns the text of an element that holds markup as text, as a
// script of type text/template or a feed's description does, and else n.
func (n Node) heldMarkup() Node {
	if n.kind != element || n.tree.FirstChild == nil || n.tree.FirstChild != n.tree.LastChild || n.tree.FirstChild.Type != html.TextNode {
		return n
	}
	text := n.tree.FirstChild
	isRaw := slices.Contains([]atom.Atom{atom.Script, atom.Textarea}, n.tree.DataAtom)
	if isRaw || n.tree.Namespace == xmltree.Namespace && strings.Contains(text.Data, "<") {
		return HTML(text)
	}
	return n
}
