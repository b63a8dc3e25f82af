package auto

import (
	"errors"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/trawl/trawl/components/parser"
)

// learnJSON is [Learn] for a JSON document, which the prefix leads to.
func learnJSON(source string, examples []Example, prefix string) (Layout, error) {
	doc := gjson.Parse(source)
	found := make([][]leaf, len(examples))
	var missing []error
	for i, e := range examples {
		for _, value := range slices.Backward(e.Values) {
			found[i] = slices.DeleteFunc(leaves(doc, value), func(l leaf) bool { return l.partial })
			if len(found[i]) == 0 {
				var texts []string
				walkTexts(doc, func(_ jsonPath, text string) { texts = append(texts, text) })
				missing = append(missing, &MissingError{e.Name, value, nearest(value, texts)})
			}
		}
	}
	if missing != nil {
		return Layout{}, errors.Join(missing...)
	}
	var layout Layout
	record := commonRecord(examples, found)
	if record != nil {
		layout.Each = prefix + record[:len(record)-1].byContent().String()
	}
	for i, e := range examples {
		f := parser.Field{Name: e.Name, Type: e.Type}
		path := found[i][0].path
		inRecord := slices.IndexFunc(found[i], func(l leaf) bool { return l.isIn(record) })
		if inRecord >= 0 {
			path = found[i][inRecord].path[len(record):]
		} else if record != nil {
			f.From = "page"
		}
		if e.isList() {
			path = path.toEvery()
		}
		f.Selector = path.String()
		if inRecord < 0 {
			f.Selector = prefix + path.byContent().String()
		}
		layout.Fields = append(layout.Fields, f)
	}
	return layout, nil
}

// commonRecord returns the path of the member of a list that has the most
// examples, or nil if the single values are in no list.
func commonRecord(examples []Example, found [][]leaf) (record jsonPath) {
	most := 0
	for i, e := range examples {
		for _, l := range found[i] {
			if e.isList() || l.block() < 0 {
				continue
			}
			path := l.path[:l.block()+1]
			n := count(found, func(list []leaf) bool { return slices.ContainsFunc(list, func(o leaf) bool { return o.isIn(path) }) })
			if n > most {
				record, most = path, n
			}
		}
	}
	return record
}

func (l leaf) isIn(path jsonPath) bool {
	return path != nil && len(l.path) >= len(path) && slices.Equal(l.path[:len(path)], path)
}
