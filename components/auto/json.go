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

const (
	maxJSONDepth   = 32  // of a list or a value that is looked for
	maxJSONColumns = 200 // beyond which the keys are data, not names
)

// A jsonList is the objects of an array, or of an object that indexes them.
type jsonList struct {
	path    []string // escaped
	records []gjson.Result
	headers []string // of records that are arrays, if the document names their places
	length  int
	score   float64
}

// mainJSONList returns the list with the most data in a document, or nil.
func mainJSONList(source string) (best *jsonList) {
	var walk func(v, parent gjson.Result, path []string)
	walk = func(v, parent gjson.Result, path []string) {
		if list := newJSONList(v, path); list != nil {
			list.headers = headersBeside(parent, list.records[0])
			if best == nil || list.score > best.score {
				best = list
			}
			if list.length > 1 && !list.areEnvelopes() {
				return // the lists in its records are values of theirs
			}
		}
		if len(path) == maxJSONDepth || !v.IsObject() && !v.IsArray() {
			return
		}
		v.ForEach(func(key, member gjson.Result) bool {
			// An API may report a failure with the status 200.
			if len(path) > 0 || !slices.Contains([]string{"errors", "error", "warnings"}, strings.ToLower(key.Str)) {
				walk(member, v, append(slices.Clip(path), gjson.Escape(key.String())))
			}
			return true
		})
	}
	walk(gjson.Parse(source), gjson.Result{}, nil)
	return best
}

// newJSONList returns v as a list, or nil if its members are not objects of one kind.
func newJSONList(v gjson.Result, path []string) *jsonList {
	if !v.IsArray() && !v.IsObject() {
		return nil
	}
	list := &jsonList{path: path}
	members := 0
	v.ForEach(func(_, member gjson.Result) bool {
		members++
		if member.IsObject() || v.IsArray() && isRow(member) {
			list.length++
			if len(list.records) < 200 {
				list.records = append(list.records, member)
			}
		}
		return true
	})
	if list.length == 0 || 10*list.length < 9*members {
		return nil
	}
	holders, keys := map[string]int{}, 0
	for _, record := range list.records {
		record.ForEach(func(key, _ gjson.Result) bool {
			holders[key.String()]++
			keys++
			return true
		})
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
	if v.IsObject() {
		list.path = append(slices.Clip(path), "@values")
	}
	list.score = float64(len(v.Raw)) * math.Sqrt(float64(min(list.length, 30))-0.99)
	isBesideResults := hasAny(words(strings.Join(path, " ")), "facets", "filters", "aggregations", "included", "includes", "menu", "menus", "navigation", "breadcrumbs")
	if isBesideResults && !list.records[0].Get("price").Exists() { // a restaurant's menu is the results
		list.score /= 100
	}
	return list
}

// areEnvelopes reports whether a few records only wrap data, as the answers to a page's
// queries do. None has a value or a list of its own, other than what names its query.
func (l *jsonList) areEnvelopes() bool {
	const most = 10
	hasOwnData := func(record gjson.Result) (has bool) {
		record.ForEach(func(key, value gjson.Result) bool {
			has = !value.IsObject() && !hasAny(words(key.Str), "query", "dehydrated")
			return !has
		})
		return has
	}
	return l.length <= most && !slices.ContainsFunc(l.records, hasOwnData)
}

// isRow reports whether v is an array of plain values.
func isRow(v gjson.Result) bool {
	return v.IsArray() && every(v.Array(), func(cell gjson.Result) bool { return cell.Type != gjson.JSON })
}

// headersBeside returns the names that an object has for the places of a row, or nil.
func headersBeside(object, row gjson.Result) (headers []string) {
	if !object.IsObject() || !row.IsArray() {
		return nil
	}
	object.ForEach(func(_, member gjson.Result) bool {
		names := member.Array()
		if len(names) == len(row.Array()) && member.IsArray() && every(names, func(name gjson.Result) bool { return name.Str != "" }) {
			for _, name := range names {
				headers = append(headers, name.Str)
			}
		}
		return headers == nil
	})
	return headers
}

// newJSONRecord returns a whole document as a list of one.
func newJSONRecord(source string) *jsonList {
	return &jsonList{path: []string{"[@this]"}, records: []gjson.Result{gjson.Parse(source)}, length: 1}
}

func spellPath(path []string) string { return "path:" + cmp.Or(strings.Join(path, "."), "@this") }

// A jsonColumn is the values that a list's records have at one path.
type jsonColumn struct {
	keys   []string
	values []gjson.Result
}

// layout returns the list with a field for each value of its records, nested
// objects included. The prefix leads to the document.
func (l *jsonList) layout(prefix string) Layout {
	var columns []*jsonColumn
	byPath := map[string]*jsonColumn{}
	var add func(v gjson.Result, keys []string)
	add = func(v gjson.Result, keys []string) {
		if v.IsObject() && len(keys) < 3 || keys == nil {
			v.ForEach(func(key, member gjson.Result) bool {
				if !strings.HasPrefix(key.Str, "__") && key.Str != "@type" && key.Str != "@context" {
					add(member, append(slices.Clip(keys), key.String()))
				}
				return true
			})
			return
		}
		path := strings.Join(keys, "\x00")
		if byPath[path] == nil {
			byPath[path] = &jsonColumn{keys: keys}
			columns = append(columns, byPath[path])
		}
		if v.Type != gjson.Null {
			byPath[path].values = append(byPath[path].values, v)
		}
	}
	for _, record := range l.records {
		add(record, nil)
	}
	layout := Layout{Each: prefix + spellPath(l.path)}
	if len(columns) > maxJSONColumns {
		return layout // with no fields, each record is taken whole
	}
	wrapper := commonWrapper(columns)
	names := naming.Columns{}
	for _, c := range columns {
		isParent := func(o *jsonColumn) bool {
			return len(o.keys) > len(c.keys) && slices.Equal(o.keys[:len(c.keys)], c.keys)
		}
		if len(c.values) == 0 && slices.ContainsFunc(columns, isParent) {
			continue // an object that is null in some records
		}
		var escaped []string
		for _, key := range c.keys {
			escaped = append(escaped, gjson.Escape(key))
		}
		name := strings.Join(c.keys[wrapper:], "_")
		if place, err := strconv.Atoi(name); err == nil && l.records[0].IsArray() {
			name = "column_" + strconv.Itoa(place+1)
			if place < len(l.headers) {
				name = l.headers[place]
			}
		}
		name = plainName(name)
		layout.Fields = append(layout.Fields, parser.Field{Name: names.Next(cmp.Or(name, "value")), Selector: spellPath(escaped), Type: c.typ(name)})
	}
	return layout
}

// commonWrapper returns 1 if every value lies under one key, such as node, and else 0.
func commonWrapper(columns []*jsonColumn) int {
	if every(columns, func(c *jsonColumn) bool { return len(c.keys) > 1 && c.keys[0] == columns[0].keys[0] }) {
		return 1
	}
	return 0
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
