package auto

import (
	"errors"
	"fmt"
	"slices"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/extract"
	"github.com/trawl/trawl/components/parser"
	"github.com/trawl/trawl/components/selector"
)

// Learn returns the layout that gives the examples on a page, and their like on
// the site's other pages. If the examples are from one record of a list, each
// record is an item, and otherwise the page is. A value that the page lacks is a
// [*MissingError].
//
// With no examples it returns the page's main list or, for a page about one
// thing, the ready-made fields that have values.
func Learn(resp *components.Response, examples []Example) (Layout, error) {
	if slices.ContainsFunc(examples, func(e Example) bool { return len(e.Values) == 0 }) {
		return Layout{}, errors.New("each example needs a value")
	}
	if len(examples) == 0 {
		return learnUnaided(resp)
	}
	if source, ok := readJSON(resp); ok {
		return learnJSON(source, examples, "")
	}
	doc, err := readDocument(resp, selector.Markup)
	if err != nil {
		return Layout{}, err
	}
	l := learner{doc: doc, examples: examples}
	var missing []error
	for _, e := range examples {
		var all [][]place
		for _, value := range e.Values {
			places, err := doc.placesOf(e, value)
			all, missing = append(all, places), append(missing, err)
		}
		l.places = append(l.places, all)
	}
	if err := errors.Join(missing...); err != nil {
		if layout, ok := doc.learnFromScripts(examples); ok {
			return layout, nil
		}
		return Layout{}, err
	}
	if layout, ok := l.asList(); ok {
		return layout, nil
	}
	return l.asPage()
}

func learnUnaided(resp *components.Response) (Layout, error) {
	layout, err := FindList(resp)
	if err == nil && !isProductPage(resp) || err != nil && !errors.Is(err, ErrNoList) {
		return layout, err
	}
	if source, ok := readJSON(resp); ok {
		return newJSONRecord(source).layout(""), nil
	}
	names := []string{"url", "title", "description"}
	if readyMade(resp, "price") != nil {
		names = []string{"url", "name", "price", "currency", "sku", "in_stock", "brand", "gtin", "image"}
	}
	layout = Layout{}
	for _, name := range names {
		if readyMade(resp, name) != nil {
			layout.Fields = append(layout.Fields, parser.Field{Name: name})
		}
	}
	return layout, nil
}

// isProductPage reports whether a page's heading is the product that its data
// describes. A list on it is then of other products, or of details.
func isProductPage(resp *components.Response) bool {
	name, _ := readyMade(resp, "jsonld:Product.name").(string)
	if name == "" {
		return false
	}
	headings, _ := Layout{Fields: []parser.Field{{Name: "h1", Selector: "h1"}}}.read(resp)
	return len(headings) == 1 && squash(fmt.Sprint(headings[0][0].Value)) == squash(name)
}

// readyMade returns the value of a ready-made field, or nil.
func readyMade(resp *components.Response, name string) any {
	field, err := extract.Lookup(name)
	if err != nil {
		return nil
	}
	value, _ := field.Get(resp) // a field that fails has no value
	return value
}

// A learner is examples, and where a page has them.
type learner struct {
	doc      *document
	examples []Example
	places   [][][]place // by example and value
}
