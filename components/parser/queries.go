package parser

import (
	"slices"
	"strings"

	"github.com/trawl/trawl/components/selector"
)

// needsTree reports whether a ready-made field may ask for the whole tree.
func needsTree(name string) bool {
	name, _, _ = strings.Cut(strings.ReplaceAll(name, "=", ":"), ":")
	return !slices.Contains(strings.Fields(`url requested_url status header server fetched_at last_modified expires
		depth seed site html const var directory_depth segment subdomain title links screenshot`), name)
}

// limitParsing has only those parts of a page parsed that the selectors could match.
func (m *model) limitParsing() {
	if !m.ownsTree {
		return
	}
	var onPage, onDetail []selector.Query
	inBlock := m.detail.addLinks(queries(m.fields, fromDetail, &onPage))
	if m.each == nil {
		onPage = append(onPage, inBlock...)
	} else if m.each.selector != nil {
		onPage = append(onPage, selector.Query{Selector: m.each.selector, All: true, Within: inBlock})
	}
	m.readPage = selector.MarkupFor(m.follow.addLinks(onPage)...)
	if m.detail != nil {
		own := queries(m.fields, fromListing, &onDetail)
		m.readDetail = selector.MarkupFor(append(onDetail, own...)...)
	}
}

// queries returns what the fields ask within a block, less those that are from
// elsewhere. What they ask of the whole page is added to onPage.
func queries(fields []*field, elsewhere string, onPage *[]selector.Query) (inBlock []selector.Query) {
	for _, f := range fields {
		if f.source.selector == nil || f.spec.From == elsewhere {
			continue
		}
		q := selector.Query{Selector: f.source.selector, All: f.list || f.pattern != nil, Within: queries(f.members, elsewhere, onPage)}
		if f.spec.From == fromPage {
			*onPage = append(*onPage, q)
		} else {
			inBlock = append(inBlock, q)
		}
	}
	return inBlock
}

// addLinks adds the query for all of a source's links, if it has a selector.
func (s *source) addLinks(to []selector.Query) []selector.Query {
	if s == nil || s.selector == nil {
		return to
	}
	return append(to, selector.Query{Selector: s.selector, All: true})
}
