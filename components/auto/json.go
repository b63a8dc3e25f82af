package auto

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/trawl/trawl/components/parser"
	"github.com/trawl/trawl/internal/naming"
	"github.com/trawl/trawl/internal/record/convert"
)

const maxJSONColumns = 200 // beyond which the keys are data, not names

// A jsonList is the objects of an array, or of an object that indexes them.
type jsonList struct {
	path    jsonPath
	records []gjson.Result
	headers []string // of records that are arrays, if the document names their places
	length  int
	score   float64
}

// mainJSONList returns the list with the most data in a document, or nil.
func mainJSONList(source string) (best *jsonList) {
	walkJSON(gjson.Parse(source), nil, func(path jsonPath, v gjson.Result) bool {
		if len(path) == 1 && slices.Contains([]string{"errors", "error", "warnings"}, strings.ToLower(path[0].key)) {
			return false // an API may report a failure with the status 200
		}
		list := newJSONList(v, path)
		if list == nil {
			return true
		}
		if best == nil || list.score > best.score {
			best = list
		}
		return list.length == 1 || list.areEnvelopes() // otherwise the lists in its records are values of theirs
	})
	return best
}

// newJSONList returns v as a list, or nil if its members are not objects of one kind.
func newJSONList(v gjson.Result, path jsonPath) *jsonList {
	if v.Type != gjson.JSON || v.IsArray() && areQueries(v.Raw) {
		return nil
	}
	list := &jsonList{}
	members := 0
	for _, member := range v.ForEach {
		members++
		if member.IsObject() || v.IsArray() && isRow(member) {
			list.length++
			if len(list.records) < 200 {
				list.records = append(list.records, member)
			}
		}
	}
	if list.length == 0 || 10*list.length < 9*members {
		return nil
	}
	holders, keys := map[string]int{}, 0
	for _, record := range list.records {
		for key := range record.ForEach {
			holders[key.String()]++
			keys++
		}
	}
	shared := 0
	for _, n := range holders {
		if 2*n > len(list.records) {
			shared += n
		}
	}
	if 2*shared <= keys || v.IsObject() && (list.length < 3 || 10*shared < 8*keys) {
		return nil
	}
	list.path = slices.Clone(path)
	if v.IsObject() {
		list.path = append(list.path, pathStep{key: "@values", isSyntax: true})
	}
	if len(path) > 0 {
		list.headers = headersBeside(gjson.Parse(path[len(path)-1].parent), list.records[0])
	}
	list.score = float64(len(v.Raw)) * math.Sqrt(float64(min(list.length, 30))-0.99)
	isBesideResults := hasAny(words(strings.Join(path.names(), " ")), "facets", "filters", "aggregations", "included", "includes", "menu", "menus", "navigation", "breadcrumbs")
	if isBesideResults && !list.records[0].Get("price").Exists() { // a restaurant's menu is the results
		list.score /= 100
	}
	return list
}

// areEnvelopes reports whether a few records only wrap data, as the answers to a page's
// queries do. None has a value or a list of its own, other than what names its query.
func (l *jsonList) areEnvelopes() bool {
	const most = 10
	hasOwnData := func(record gjson.Result) bool {
		for key, value := range record.ForEach {
			if !value.IsObject() && !hasAny(words(key.Str), "query", "dehydrated") {
				return true
			}
		}
		return false
	}
	return l.length <= most && !slices.ContainsFunc(l.records, hasOwnData)
}

// isRow reports whether v is an array of plain values.
func isRow(v gjson.Result) bool {
	return v.IsArray() && every(v.Array(), func(cell gjson.Result) bool { return cell.Type != gjson.JSON })
}

// headersBeside returns the names that an object has for the places of a row, or nil.
func headersBeside(object, row gjson.Result) []string {
	if !object.IsObject() || !row.IsArray() {
		return nil
	}
	for _, member := range object.ForEach {
		var names []string
		for _, name := range member.Array() {
			names = append(names, name.Str)
		}
		if member.IsArray() && len(names) == len(row.Array()) && !slices.Contains(names, "") {
			return names
		}
	}
	return nil
}

// newJSONRecord returns a whole document as a list of one.
func newJSONRecord(source string) *jsonList {
	return &jsonList{path: jsonPath{{key: "[@this]", isSyntax: true}}, records: []gjson.Result{gjson.Parse(source)}, length: 1}
}

// A jsonColumn is the values that a list's records have at one path.
type jsonColumn struct {
	path   jsonPath
	values []gjson.Result
}

// columns returns the values of the list's records, those of nested objects included.
func (l *jsonList) columns() (columns []*jsonColumn) {
	const deepest = 3
	byPath := map[string]*jsonColumn{}
	add := func(path jsonPath, v gjson.Result) bool {
		if len(path) == 0 {
			return true
		}
		if key := path[len(path)-1].key; strings.HasPrefix(key, "__") || key == "@type" || key == "@context" {
			return false
		}
		if v.IsObject() && len(path) < deepest {
			return true
		}
		c := byPath[path.String()]
		if c == nil {
			c = &jsonColumn{path: slices.Clone(path)}
			byPath[path.String()], columns = c, append(columns, c)
		}
		if v.Type != gjson.Null {
			c.values = append(c.values, v)
		}
		return false
	}
	for _, record := range l.records {
		walkJSON(record, nil, add)
	}
	return columns
}

// layout returns the list with a field for each column. The prefix leads to the document.
func (l *jsonList) layout(prefix string) Layout {
	layout, columns := Layout{Each: prefix + l.path.byContent().String()}, l.columns()
	if len(columns) > maxJSONColumns {
		return layout // with no fields, each record is taken whole
	}
	// Every value may lie under one key, such as node.
	isWrapped := every(columns, func(c *jsonColumn) bool { return len(c.path) > 1 && c.path[0].key == columns[0].path[0].key })
	names := naming.Columns{}
	for _, c := range columns {
		isParent := func(o *jsonColumn) bool { return strings.HasPrefix(o.path.String(), c.path.String()+".") }
		if len(c.values) == 0 && slices.ContainsFunc(columns, isParent) {
			continue // an object that is null in some records
		}
		keys := c.path.names()
		if isWrapped {
			keys = c.path[1:].names()
		}
		name := strings.Join(keys, "_")
		if first := c.path[0]; first.arrayLen > 0 {
			place, _ := strconv.Atoi(first.key) // an index
			name = "column_" + strconv.Itoa(place+1)
			if place < len(l.headers) {
				name = l.headers[place]
			}
		}
		name = plainName(name)
		layout.Fields = append(layout.Fields, parser.Field{Name: names.Next(cmp.Or(name, "value")), Selector: c.path.String(), Type: c.typ(name)})
	}
	return layout
}

func (c *jsonColumn) typ(fieldName string) string {
	name := words(fieldName)
	isAmount := hasAny(name, "price", "amount", "cost", "total", "rating", "score")
	all := func(test func(gjson.Result) bool) bool { return every(c.values, test) }
	switch {
	case slices.ContainsFunc(c.values, func(v gjson.Result) bool { return v.Type == gjson.JSON }):
		return "json"
	case all(gjson.Result.IsBool):
		return "bool"
	case all(func(v gjson.Result) bool { return v.Type == gjson.Number && !strings.ContainsAny(v.Raw, ".eE") }) && !isAmount:
		if all(func(v gjson.Result) bool { _, err := convert.Int(v.Raw, convert.Format{}); return err == nil }) {
			return "int"
		}
		return "" // too large for any number to keep every digit
	case all(func(v gjson.Result) bool { return v.Type == gjson.Number }):
		return "float"
	case all(func(v gjson.Result) bool { return strings.HasPrefix(v.Str, "/") }) && hasAny(name, "url", "href", "link", "image", "src"):
		return "url"
	}
	var texts []string
	for _, v := range c.values {
		texts = append(texts, v.String())
	}
	switch typ, layout := typeOf(texts, convert.Format{}); {
	case (typ == "date" || typ == "time") && layout == "":
		return typ
	case isAmount && every(texts, func(text string) bool { return isFloat(text, convert.Format{}) }):
		return "float"
	}
	return "" // digits in a string are as often a code as a number
}
