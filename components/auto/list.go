// Package auto writes selectors, so that people need not. [FindList] and
// [Parser] find a page's main list and its columns, [Learn] and [Find] the
// selectors that give a few example values, and [Mend] those that a redesign
// has broken. All of them answer with plain selectors, which can be read,
// checked and kept. docs/auto.md is the manual.
//
// They share one mechanism. A page is indexed (document.go), and its repeated
// structure found (repeats.go). The parts of the records are aligned in columns
// (cells.go, marks.go, roles.go). An element is described by the tests that it
// passes, each with a cost for how easily it breaks (steps.go). A search then
// picks the cheapest selector that matches what is wanted (choose.go).
package auto

import (
	"errors"
	"strings"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/selector"
)

// ErrNoList is the error of [FindList] for a page that has no list.
var ErrNoList = errors.New("the page has no list")

const (
	minListScore = 40 // about what three short records of two parts each reach
	// Below sureListScore, a list in a script's data is likelier to be the main one.
	sureListScore = 400
)

// FindList returns the main list of an HTML, XML or JSON response, or of the data
// in its scripts, with a typed field for each of its columns.
func FindList(resp *components.Response) (Layout, error) {
	if kind := resp.Header.Get("Content-Type"); strings.Contains(kind, "csv") || strings.Contains(kind, "tab-separated") {
		return Layout{Each: "rows:csv"}, nil
	}
	if root, ok := readJSON(resp); ok {
		if list := mainJSONList(root); list != nil {
			return list.layout(""), nil
		}
		return Layout{}, ErrNoList
	}
	doc, err := readDocument(resp, selector.Markup)
	if err != nil {
		return Layout{}, err
	}
	layout, score := doc.mainList()
	if score < sureListScore {
		if inScript, ok := doc.listInScripts(); ok {
			return inScript, nil
		}
	}
	if score == 0 {
		return Layout{}, ErrNoList
	}
	return layout, nil
}

// mainList returns the best list in the markup and its score, which is 0 if there is none.
func (d *document) mainList() (best Layout, highest float64) {
	for _, g := range d.lists() {
		if g.score < minListScore || g.score <= highest {
			break
		}
		if g.isMenu() || g.isSuggested() {
			continue
		}
		t := newTable(g)
		fields := t.fields()
		if len(fields) == 0 {
			continue
		}
		// A list counts for less if no selector picks just its blocks, or they share no column.
		each := g.each()
		if score := g.score * t.fullest() / (1 + float64(each.loss)/200); score > highest {
			best, highest = Layout{Each: each.chain.String(), Fields: fields}, score
		}
	}
	return best, highest
}

// each returns the best selector for the blocks.
func (g *group) each() choice {
	if g.chosen == nil {
		g.chosen = new(chooseAll(nil, g.blocks))
	}
	return *g.chosen
}

func (g *group) selector() string { return g.each().chain.String() }

// readJSON returns the source of a response that is a JSON object or array.
func readJSON(resp *components.Response) (string, bool) {
	text := strings.TrimSpace(resp.Text())
	if !strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "[") {
		return "", false
	}
	_, err := selector.JSON(text)
	return text, err == nil
}
