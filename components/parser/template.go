package parser

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/naming"
	"github.com/trawl/trawl/internal/record/row"
	"github.com/trawl/trawl/internal/web/urltemplate"
)

// A linkTemplate makes links of an item's fields. It is written url:/items/{id}.
type linkTemplate []urltemplate.Part

func parseTemplate(text string) (linkTemplate, error) {
	t := linkTemplate(urltemplate.Split(strings.TrimSpace(text)))
	if !slices.ContainsFunc(t, func(part urltemplate.Part) bool { return part.Name != "" }) {
		return t, errors.New("the template names no field; write one in braces, as in url:/items/{id}")
	}
	return t, nil
}

func (s *source) isTemplate() bool { return s != nil && s.template != nil }

func (t linkTemplate) names(field string) bool {
	return slices.Contains(t, urltemplate.Part{Name: field})
}

// check reports a placeholder that is none of the fields.
func (t linkTemplate) check(fields []string) error {
	for _, part := range t {
		if part.Name == "" || slices.Contains(fields, part.Name) {
			continue
		}
		if near := naming.Closest(part.Name, fields); near != "" {
			return fmt.Errorf("{%s} is no field; did you mean {%s}?", part.Name, near)
		}
		return fmt.Errorf("{%s} is no field that is known by then; add a field of that name", part.Name)
	}
	return nil
}

// maxTemplateLinks bounds the combinations of an item's lists.
const maxTemplateLinks = 100_000

// fill returns an item's links: none if a value is missing, and one for each
// element of a list.
func (t linkTemplate) fill(item components.Record) ([]string, error) {
	links := []string{""}
	for _, part := range t {
		texts := []string{part.Text}
		if part.Name != "" {
			f, _ := row.Lookup(item, part.Name)
			texts = textsOf(f)
		}
		if len(links)*len(texts) > maxTemplateLinks {
			return nil, fmt.Errorf("the item's lists make more than the limit of %d links", maxTemplateLinks)
		}
		var longer []string
		for _, before := range links {
			for _, text := range texts {
				if part.Name != "" {
					var err error
					if text, err = escapeAfter(before, text); err != nil {
						return nil, fmt.Errorf("{%s}: %w", part.Name, err)
					}
				}
				longer = append(longer, before+text)
			}
		}
		links = longer
	}
	return links, nil
}

// escapeAfter escapes a value in a link that may be relative. The start of such
// a link must pass neither for a host's name nor for a scheme.
func escapeAfter(before, text string) (string, error) {
	if before == "" || strings.Contains(before, "/") {
		return urltemplate.Escape(text, "", before)
	}
	escaped, err := urltemplate.Escape(text, "", "./"+before)
	return strings.ReplaceAll(escaped, ":", "%3A"), err
}

func textsOf(f components.Field) (texts []string) {
	values, isList := f.Value.([]any)
	if !isList {
		values = []any{f.Value}
	}
	for _, v := range values {
		if text := row.Text(components.Field{Value: v, Kind: f.Kind}); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

// templateLinks returns the pages that a source's template makes of an item.
func (pg *page) templateLinks(s *source, item components.Record) (links []string, err error) {
	hrefs, err := s.template.fill(item)
	for _, href := range hrefs {
		if link, _ := pg.link(match{value: href}); link != "" { // only a number is an error
			links = append(links, link)
		}
	}
	pg.note(s, len(links) > 0)
	return links, err
}

// keepForTemplate keeps a block's values, if the links to follow are made of them.
func (pg *page) keepForTemplate(block match, values []any) {
	if !pg.model.follow.isTemplate() {
		return
	}
	item := recordOf(pg.model.fields, values)
	if len(item) == 0 {
		_ = wholeRecord(&item, block, nil) // a block that cannot be read has failed as an item
	}
	pg.items = append(pg.items, item)
}

// followTemplate returns the requests that the follow source makes of the page's items.
func (pg *page) followTemplate() []*components.Request {
	var links []string
	for _, item := range pg.items {
		own, err := pg.templateLinks(pg.model.follow, item)
		if err != nil {
			pg.fail(fmt.Errorf("%s: %w", pg.model.follow.label, err))
		}
		links = append(links, own...)
	}
	return requestsFor(links)
}

func namesOf(fields components.Record) (names []string) {
	for _, f := range fields {
		names = append(names, f.Name)
	}
	return names
}

// checkTemplates reports the placeholders that a block has no value for. Blocks
// that are taken whole have fields of their own.
func (m *model) checkTemplates() {
	var inBlock []string
	for _, f := range m.fields {
		if f.spec.From != fromDetail && (f.source.expr == "" || m.detail == nil) {
			inBlock = append(inBlock, f.spec.Name)
		}
	}
	if m.follow != nil && len(m.fields) > 0 {
		m.addError("follow", m.follow.template.check(inBlock))
	}
	if m.detail != nil {
		m.addError("detail", m.detail.template.check(inBlock))
	}
}
