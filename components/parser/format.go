package parser

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/trawl/trawl/components/selector"
)

// A format is a kind of block.
type format string

const (
	markupFormat format = "CSS or XPath"
	jsonFormat   format = "path:"
	rowFormat    format = "column:"
)

func formatOf(s *selector.Selector) format {
	if s.Language() == selector.Path {
		return jsonFormat
	}
	return markupFormat
}

// reads returns the format that s applies to, or "" for any.
func (s *source) reads() format {
	switch {
	case s.column != "" || s.rows != nil:
		return rowFormat
	case s.selector == nil:
		return ""
	}
	return formatOf(s.selector)
}

// yields returns the format of the matches of s, or "" for any.
func (s *source) yields() format {
	if s.selector != nil {
		return formatOf(s.selector.Last())
	}
	return s.reads()
}

// fits reports why s could never match within the matches of outer. JSON and
// markup may hold each other, but a bare word within JSON is a forgotten path:.
func (s *source) fits(outer *source) error {
	inside, own := outer.yields(), s.reads()
	switch {
	case inside == "" || own == "", outer.isTable && own == markupFormat:
	case (inside == rowFormat) != (own == rowFormat), inside == jsonFormat && own == markupFormat && looksLikeKey(s.selector.String()):
		return fmt.Errorf("within %s, a value is picked by %s", outer.label, inside)
	case own == markupFormat && inside == markupFormat && strings.HasPrefix(s.selector.String(), "/html"):
		return fmt.Errorf("its path starts at the top of the page, but is looked for within %s; "+
			"start it with ./ or .//, or take the field from the page (from:\"page\", or NAME=page:SELECTOR)", outer.label)
	}
	return nil
}

// looksLikeKey reports whether a selector is words between dots, and starts with
// no element that a piece of HTML is likely to have.
func looksLikeKey(text string) bool {
	const elements = `a abbr address article aside audio b blockquote button caption cite code data dd del div dl dt em figcaption figure
		footer form h1 h2 h3 h4 h5 h6 header i iframe img input ins label li link main mark meta nav ol option p picture pre q s script
		section select small source span strong sub sup svg table tbody td th time tr u ul video`
	first, _, _ := strings.Cut(text, ".")
	return first != "" && !strings.ContainsAny(text, " -#[:/@(>+~*,") && !slices.Contains(strings.Fields(elements), first)
}

// A conversion is the last block that was read in another format, which the
// block's next field is likely to want too.
type conversion struct {
	from, to selector.Node
	format   format
	err      error
}

// node returns what a source's selector is applied to within a block.
func (pg *page) node(s *source, in match) (selector.Node, error) {
	wanted := formatOf(s.selector)
	_, isPage := in.value.(whole)
	switch {
	case s.column != "":
		return pg.cellNode(s, in)
	case isPage && wanted == jsonFormat:
		return pg.jsonRoot(), nil
	case isPage:
		return pg.markupRoot(), nil
	case wanted == markupFormat && in.node.Element() != nil:
		return in.node, nil
	}
	last := &pg.converted
	if last.from != in.node || last.format != wanted {
		*last = conversion{from: in.node, format: wanted}
		last.to, last.err = in.node.As(s.selector.Language())
		// With a detail page, a field may be meant for that page alone.
		if wanted == markupFormat && last.to == (selector.Node{}) && pg.model.detail == nil && in.node.JSON() != nil {
			last.err = errMarkupInJSON
		}
	}
	return last.to, last.err
}

var errMarkupInJSON = errors.New("its block is JSON and no string, so a value is picked by path:; for HTML in a member, write path:NAME >> SELECTOR")

// cellNode returns a column's value for the selector after its >>.
func (pg *page) cellNode(s *source, row match) (selector.Node, error) {
	cell, found, err := pg.cell(s, row)
	if !found || cell.value == nil {
		return cell.node, err
	}
	return selector.JSON(cell.text(typeJSON))
}
