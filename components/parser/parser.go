// Package parser has ready-made parsers. [Struct] fills a struct by its tags,
// and [Fields] a record by a list made at run time. [JSON], [XML] and [Feed]
// read data. [Links] and [ByStatus] wrap other parsers, and [Form] submits a
// page's form. docs/parsing.md is the manual.
package parser

import (
	"context"
	"errors"
	"fmt"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/extract"
	"github.com/trawl/trawl/internal/record/row"
)

// A Parser is a response parser that can check its settings.
type Parser[T any] interface {
	components.ResponseParser[T]
	// Check reports every bad selector, tag and option. Parse fails with the
	// same error.
	Check() error
}

// Options say where a page's items are, and how their values are written.
type Options struct {
	// Each selects the blocks of a page, one for each item. Fields are looked
	// for within the block, even by an XPath that starts with //. Without Each
	// the page is the one block.
	//
	// Besides a selector it may be rows:csv, rows:feed (RSS or Atom), rows:table
	// or rows:table=SELECTOR, whose values are picked by column:NAME. It is
	// rows:csv if it is unset and a field names a column.
	Each string

	// Follow selects the links to further pages of the same kind, anywhere on
	// the page. Their requests keep the page's Label. Besides a selector it may be:
	//
	//	auto                   the page that the ready-made field next_page finds
	//	SELECTOR::param(NAME)  the same request, with the match in its query
	//	SELECTOR::body(PATH)   the same request, with the match in its body
	//	url:/more/{id}         a link made of each block's fields
	Follow string

	// Page, written NAME[=START[:STEP]], counts pages instead: the request is
	// made again with the next number for NAME, in its query or its body, until
	// a page is empty or repeats. See [FirstPage] for the seeds.
	Page string

	// Detail selects, within a block, the link to the page that completes its
	// item. A field that has no value in the block is read from that page, as
	// ready-made fields are; [Field.From] overrides this. A block with no link
	// still yields its item. It may be a url: template, as Follow may.
	Detail string

	// Decimal, Layout and Null apply to each field that does not set its own.
	Decimal rune
	Layout  string
	Null    []string

	// Approximate reads rounded numbers such as "1.2k" and "3 million", and dates
	// such as "3 days ago", which count from when the page was fetched. Without it
	// they fail their item.
	Approximate bool

	// Extract names further ready-made fields, or replaces built-in ones.
	Extract map[string]extract.Field

	// Expr compiles the fields that are written expr:SOURCE, given the names and
	// kinds of the others. Set it to expression.Compile.
	Expr func(source string, fields components.Record) (Formula, error)
}

// An itemParser is every parser that makes one item of each block.
type itemParser[T any] struct {
	model *model
	// fill makes an item of a block and of the values of the model's fields,
	// which it must not keep.
	fill func(item *T, block match, values []any) error
}

func (p *itemParser[T]) Check() error { return errors.Join(p.model.errs...) }

// Describe lets a store notice that a selector has changed.
func (p *itemParser[T]) Describe() []string { return p.model.described }

// FetchTimes names the fields that differ each time a page is fetched.
func (p *itemParser[T]) FetchTimes() []string { return p.model.fetchTimeFields }

// Accepts lets a parser that counts pages see the answer to one past the last.
func (p *itemParser[T]) Accepts(status int) bool {
	return p.model.counter != nil && mayBeTheEnd(status)
}

// Fields implements [FieldLister].
func (p *itemParser[T]) Fields() (fields components.Record) {
	for _, f := range p.model.fields {
		fields = append(fields, components.Field{Name: f.spec.Name, Kind: f.valueKind()})
	}
	return fields
}

// FieldsOf returns the names and kinds of the fields of a parser's items, or nil
// if only the data can tell. A parser of records says so as a [FieldLister].
func FieldsOf[T any](p components.ResponseParser[T]) components.Record {
	if lister, ok := p.(FieldLister); ok && len(row.Fields[T]()) == 0 {
		return lister.Fields()
	}
	return row.Fields[T]()
}

func (p *itemParser[T]) Parse(ctx context.Context, resp *components.Response) (components.Parsed[T], error) {
	if p.model.errs != nil {
		return components.Parsed[T]{}, p.Check()
	}
	pg := &page{model: p.model, resp: resp}
	if p.Accepts(resp.StatusCode) {
		next, err := pg.pastTheEnd()
		return components.Parsed[T]{Follow: next}, err
	}
	defer pg.report(ctx)
	if values, ok := p.model.listingValues(resp); ok {
		return p.parseDetail(pg, values)
	}
	var (
		parsed components.Parsed[T]
		failed components.ItemErrors
		blocks = pg.blocks()
		values = make([]any, len(p.model.fields))
	)
	if p.model.detail == nil {
		parsed.Items = make([]T, 0, len(blocks))
	}
	for i, block := range blocks {
		if err := p.parseBlock(pg, block, values, &parsed); err != nil {
			if p.model.each != nil {
				err = fmt.Errorf("item %d: %w", i+1, err)
			}
			failed = append(failed, err)
		}
	}
	next := pg.paginate(func() string { return pg.content(blocks, values) })
	if next.repeats {
		return components.Parsed[T]{}, nil
	}
	parsed.Follow = append(parsed.Follow, next.requests...)
	switch {
	case pg.err != nil:
		return components.Parsed[T]{Follow: parsed.Follow}, pg.err
	case failed != nil:
		return parsed, failed
	}
	return parsed, nil
}

// parseBlock adds a block's item to parsed, or else the request for its detail page.
func (p *itemParser[T]) parseBlock(pg *page, block match, values []any, parsed *components.Parsed[T]) error {
	detail, err := pg.detailLink(block)
	if err != nil {
		return err
	}
	// A template's link needs the values, and so is found after them.
	templated := p.model.detail.isTemplate()
	for i, f := range p.model.fields {
		values[i] = nil
		if f.spec.From == fromDetail || f.source.expr != "" || detail != nil && f.waitsForDetail() {
			continue
		}
		if values[i], err = pg.value(f, block); err != nil {
			return f.wrapError(err)
		}
	}
	if templated {
		if detail, err = pg.detailFromFields(values); err != nil {
			return err
		}
	}
	if detail != nil {
		pg.keepForTemplate(block, values)
		if err = pg.carry(detail, values); err == nil {
			parsed.Follow = append(parsed.Follow, detail)
		}
		return err
	}
	if p.model.each == nil && p.model.needsMatch && !pg.anyFound() {
		return nil
	}
	err = p.addItem(pg, block, values, parsed)
	pg.keepForTemplate(block, values)
	return err
}

func (p *itemParser[T]) parseDetail(pg *page, values []any) (parsed components.Parsed[T], err error) {
	pg.isDetail = true
	for i, f := range p.model.fields {
		if values[i] != nil && values[i] != "" || f.spec.From == fromListing || f.spec.From == fromPage || f.source.expr != "" {
			continue
		}
		var v any
		if v, err = pg.value(f, wholePage); err != nil {
			err = f.wrapError(err)
			break
		}
		if v != nil {
			values[i] = v
		}
	}
	if pg.err != nil {
		return parsed, pg.err
	}
	if err == nil {
		err = p.addItem(pg, wholePage, values, &parsed)
	}
	if err != nil {
		return parsed, components.ItemErrors{err}
	}
	return parsed, nil
}

func (p *itemParser[T]) addItem(pg *page, block match, values []any, parsed *components.Parsed[T]) error {
	if err := pg.complete(p.model.fields, values); err != nil {
		return err
	}
	var zero T
	items := append(parsed.Items, zero) //nolint:gocritic // kept only if it is filled
	if err := p.fill(&items[len(items)-1], block, values); err != nil {
		return err
	}
	parsed.Items = items
	return nil
}
