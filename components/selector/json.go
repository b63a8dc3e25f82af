package selector

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/trawl/trawl/internal/lazy"
	"github.com/trawl/trawl/internal/markup/loosejson"
)

// JSON returns the Node for a JSON document. It checks the whole text, since a
// path would find answers in one that was cut short. It takes off the wrappings
// that APIs use, such as JSONP's, and makes an array of the lines of NDJSON.
func JSON(text string) (Node, error) {
	text = strings.TrimSpace(text)
	// Unlike gjson's check, this one bounds the nesting and says what is wrong.
	if data := []byte(text); !json.Valid(data) {
		if inner, ok := loosejson.Unwrap(text); ok {
			return Node{kind: jsonValue, text: inner}, nil
		}
		err := json.Unmarshal(data, new(json.RawMessage))
		return Node{}, fmt.Errorf("not valid JSON: %w (it starts %.30q)", err, text)
	}
	return Node{kind: jsonValue, text: text}, nil
}

var jsonPathSyntax = lazy.Regexp(`^\$($|[.\[])|^\.|[^.|:,{]\[`)

// checkPath refuses the notations of JSONPath and jq, which gjson would take
// for keys and never find.
func checkPath(text string) error {
	if jsonPathSyntax().MatchString(pieceOf(text, Path).masked) {
		return errors.New("write items.0.name for one element, items.#.name for all, and @this for the whole value")
	}
	return nil
}

func lookup(in Node, path string) (Node, bool) {
	if in.kind == scriptValues {
		for value := range strings.SplitSeq(in.text, valueSeparator) {
			if n, ok := lookup(Node{kind: jsonValue, text: value}, path); ok {
				return n, true
			}
		}
	}
	if in.kind != jsonValue {
		return Node{}, false
	}
	return jsonNode(gjson.Get(in.text, path))
}

// jsonNode reports false for null, as for no value.
func jsonNode(r gjson.Result) (Node, bool) {
	raw := strings.TrimSpace(r.Raw)
	if r.Type == gjson.Null || raw == "" {
		return Node{}, false
	}
	return Node{kind: jsonValue, text: raw}, true
}

func elements(in Node, path string) []Node {
	if in.kind == scriptValues {
		return elementsInScript(in, path)
	}
	n, ok := lookup(in, path)
	if !ok {
		return nil
	}
	if n.text[0] != '[' {
		return []Node{n}
	}
	var all []Node
	gjson.Parse(n.text).ForEach(func(_, value gjson.Result) bool {
		if n, ok := jsonNode(value); ok {
			all = append(all, n)
		}
		return true
	})
	return all
}

// elementsInScript applies a path to each value of a script, and if it finds nothing there,
// to the names that they are assigned to.
func elementsInScript(script Node, path string) (all []Node) {
	values := strings.Split(script.text, valueSeparator)
	for i, value := range values {
		if i < len(values)-1 || all == nil {
			all = append(all, elements(Node{kind: jsonValue, text: value}, path)...)
		}
	}
	return all
}
