package parser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/components/extract"
	"github.com/trawl/trawl/components/selector"
	"github.com/trawl/trawl/internal/markup/xmltree"
	"github.com/trawl/trawl/internal/record/convert"
)

// A page holds the state of parsing one response. It reads the response only as
// far as a source asks.
type page struct {
	model    *model
	resp     *components.Response
	isDetail bool
	err      error // fails the page, not just an item

	markup, json document
	converted    conversion
	prices       convert.Page
	language     *string
	states       []sourceState // by source id

	forms []*form             // nil until they are needed
	items []components.Record // that links are to be made of

	// For the report.
	cutShort    string   // why pagination stops here, if that is not its end
	unconverted []string // the lenient field of each value that did not convert
}

type document struct {
	root selector.Node
	read bool
}

type sourceState struct {
	tried, found bool

	// The result for a field that is the same in all blocks.
	known bool
	value any
	err   error
}

func (pg *page) state(s *source) *sourceState {
	if pg.states == nil {
		pg.states = make([]sourceState, len(pg.model.sources))
	}
	return &pg.states[s.id]
}

func (pg *page) note(s *source, found bool) {
	state := pg.state(s)
	state.tried, state.found = true, state.found || found
}

func (pg *page) anyFound() bool {
	for _, f := range pg.model.fields {
		if f.source.extract == nil && pg.state(f.source).found {
			return true
		}
	}
	return false
}

// report tells the crawl what reading the page has shown.
func (pg *page) report(ctx context.Context) {
	if pg.cutShort != "" {
		crawl.CutShort(ctx, pg.cutShort)
	}
	for _, name := range pg.unconverted {
		crawl.Count(ctx, "Values of "+name+" that did not convert")
	}
	for id, state := range pg.states {
		if state.tried {
			crawl.Matched(ctx, pg.model.sources[id].label, state.found)
		}
	}
}

func (pg *page) fail(err error) { pg.err = cmp.Or(pg.err, err) }

func (pg *page) markupRoot() selector.Node {
	if !pg.markup.read {
		read := pg.model.readPage
		if pg.isDetail {
			read = pg.model.readDetail
		}
		root, err := read(pg.resp)
		pg.markup = document{root, true}
		pg.fail(err)
	}
	return pg.markup.root
}

func (pg *page) jsonRoot() selector.Node {
	if !pg.json.read && pg.resp.StatusCode != http.StatusNoContent {
		text := pg.resp.Text()
		root, err := selector.JSON(text)
		pg.json = document{root, true}
		// In a mixed model, paths are meant for the other of the two pages.
		if !pg.model.mixed || !pg.isDetail && pg.model.each != nil || !isMarkup(text) {
			pg.fail(err)
		}
	}
	return pg.json.root
}

// lang returns the page's language, for a value that comes from no element.
func (pg *page) lang() string {
	if pg.language == nil {
		pg.language = new(declaredLanguage(pg.resp))
	}
	return *pg.language
}

// declaredLanguage looks into a web page only: to do so builds its tree.
func declaredLanguage(resp *components.Response) string {
	if isMarkup(resp.Text()) && !xmltree.IsXML(resp) {
		if field, err := extract.Lookup("language"); err == nil {
			v, _ := field.Get(resp) // no language is no fault
			lang, _ := v.(string)
			return lang
		}
	}
	return resp.Header.Get("Content-Language")
}

func isMarkup(text string) bool { return strings.HasPrefix(strings.TrimSpace(text), "<") }

func (pg *page) blocks() []match {
	if pg.model.each == nil {
		return []match{wholePage}
	}
	blocks, err := pg.all(pg.model.each, wholePage)
	pg.fail(err)
	return blocks
}

func (pg *page) first(s *source, in match) (m match, found bool, err error) {
	switch {
	case s.selector != nil:
		if m.node, err = pg.node(s, in); err == nil {
			m.node, found, err = s.selector.First(m.node)
		}
		pg.note(s, found)
		return m, found, err
	case s.extract == nil:
		return pg.cell(s, in)
	}
	v, err := s.extract.Get(pg.resp)
	if err != nil {
		if _, noTree := pg.resp.HTML(); errors.Is(err, noTree) {
			pg.fail(noTree) // the fault is the page's, and not one item's
		}
		return m, false, err
	}
	if !s.neverEmpty {
		pg.note(s, v != nil && v != "")
	}
	if v == nil {
		return m, false, nil
	}
	m, err = matchOf(v)
	return m, err == nil, err
}

func (pg *page) all(s *source, in match) ([]match, error) {
	switch {
	case s.rows != nil:
		rows, err := s.rows(pg.resp)
		pg.note(s, len(rows) > 0)
		return rows, err
	case s.selector != nil:
		within, err := pg.node(s, in)
		if err != nil {
			return nil, err
		}
		nodes, err := s.selector.All(within)
		pg.note(s, len(nodes) > 0)
		matches := make([]match, len(nodes))
		for i, n := range nodes {
			matches[i].node = n
		}
		return matches, err
	}
	m, found, err := pg.first(s, in)
	if !found {
		return nil, err
	}
	return m.elements()
}

// value returns a field's value in a block, or nil for none.
func (pg *page) value(f *field, block match) (any, error) {
	if f.source.extract == nil && f.spec.From != fromPage {
		v, err := pg.read(f, block)
		return pg.nullIfLenient(f, v, err)
	}
	state := pg.state(f.source)
	if !state.known {
		state.value, state.err = pg.read(f, wholePage)
		state.known = true
	}
	return pg.nullIfLenient(f, state.value, state.err)
}

func (pg *page) read(f *field, block match) (any, error) {
	if !f.list && f.pattern == nil {
		m, found, err := pg.first(f.source, block)
		if !found {
			return nil, err
		}
		v, _, err := pg.convert(f, m)
		return v, err
	}
	matches, err := pg.all(f.source, block)
	if err != nil {
		return nil, err
	}
	return pg.convertAll(f, matches)
}

// convertAll returns a list field's values, or another field's first that fits.
func (pg *page) convertAll(f *field, matches []match) (any, error) {
	var list []any
	for i, m := range matches {
		v, ok, err := pg.convert(f, m)
		switch {
		case ok && !f.list:
			return v, err
		case err != nil:
			return nil, fmt.Errorf("match %d: %w", i+1, err)
		case ok:
			list = append(list, v)
		}
	}
	if list == nil {
		return nil, nil
	}
	return list, nil
}
