package parser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/record/row"
)

// A Child is the level of pages below an item, such as a product's reviews.
type Child struct {
	// Name is the label of the child's requests, or the name of the field that
	// its items are gathered into.
	Name string
	// Link is a template of the item's fields, such as url:/reviews/{sku}, or
	// url:{link} for a field that holds the link or a list of them. When empty
	// it is the item's own page.
	Link string
	// Carry names the item's fields that the child's items begin with, once
	// their parser is wrapped in [Carried]. When nil, all are carried.
	Carry []string

	// Gather, if set, reads the child's pages at once, with their pagination and
	// detail pages, and their items become a list in the parent. Pages are got by
	// [crawl.Fetch]. If one fails, so does the parent.
	Gather components.ResponseParser[components.Record]
}

// ChildOptions are the settings of [Children].
type ChildOptions struct {
	// Filter, if set, is asked about each item before its children are.
	Filter components.DataProcessor[components.Record, components.Record]
	// Hide names the fields that serve only to make links.
	Hide []string
	// Replace leaves out the parent's items, for their children's to stand in.
	Replace bool
	// Fields are those that links and Carry are checked against, if [FieldsOf]
	// cannot tell the parent's.
	Fields components.Record
}

// Children returns a parser that yields what parent does, and goes a level down
// from each of its items. A child's parser may have children of its own.
func Children(parent components.ResponseParser[components.Record], children []Child, opts *ChildOptions) Parser[components.Record] {
	p := &parentParser{inner: parent, opts: *cmp.Or(opts, &ChildOptions{}), model: newModel(nil)}
	if components.IsNil(parent) {
		p.model.addError("parser.Children", errors.New("the parent's parser is nil"))
	}
	names := namesOf(p.opts.Fields)
	if names == nil {
		names = namesOf(FieldsOf(parent))
	}
	for _, c := range children {
		level := childLevel{Child: c}
		if c.Link != "" {
			level.link = p.model.source("follow", c.Link)
			level.link.label = "the link to " + c.Name
		}
		if c.Name == "" || c.Link != "" && !level.link.isTemplate() {
			p.model.addError("child "+c.Name, errors.New("it needs a name, and its link must be a url: template"))
		} else if names != nil && c.Link != "" {
			p.model.addError("child "+c.Name, level.link.template.check(names))
		}
		for _, name := range c.Carry {
			if names != nil && !slices.Contains(names, name) {
				p.model.addError("child "+c.Name, fmt.Errorf("its parent has no field %s to carry", name))
			}
		}
		p.children = append(p.children, level)
	}
	return p
}

type parentParser struct {
	inner    components.ResponseParser[components.Record]
	children []childLevel
	opts     ChildOptions
	model    *model
}

type childLevel struct {
	Child
	link *source // nil for the item's own page
}

func (p *parentParser) Unwrap() []any {
	parts := []any{p.inner, p.opts.Filter}
	for _, c := range p.children {
		parts = append(parts, c.Gather)
	}
	return parts
}

func (p *parentParser) Check() error { return errors.Join(p.model.errs...) }

// Accepts is the parent's, not that of a child whose pages are gathered.
func (p *parentParser) Accepts(status int) bool { return accepts(p.inner, status) }

// Spec implements [Specifier] for the parent, as Accepts does.
func (p *parentParser) Spec() (fields []Field, opts Options) {
	if s, ok := components.Find[Specifier](p.inner); ok {
		return s.Spec()
	}
	return nil, Options{}
}

func accepts(parser any, status int) bool {
	a, ok := components.Find[components.StatusAccepter](parser)
	return ok && a.Accepts(status)
}

func (p *parentParser) Parse(ctx context.Context, resp *components.Response) (components.Parsed[components.Record], error) {
	if p.model.errs != nil {
		return components.Parsed[components.Record]{}, p.Check()
	}
	parsed, err := p.inner.Parse(ctx, resp)
	failed, onlyItems := errors.AsType[components.ItemErrors](err)
	if err != nil && !onlyItems {
		return parsed, err
	}
	pg := &page{model: p.model, resp: resp}
	defer pg.report(ctx)
	var kept []components.Record
	var lists []*gathering
	for _, item := range parsed.Items {
		item, requests, err := p.descend(ctx, pg, item)
		if err != nil {
			if !errors.Is(err, components.ErrDrop) {
				failed = append(failed, err)
			}
			continue
		}
		for i, c := range p.children {
			if c.Gather == nil {
				parsed.Follow = append(parsed.Follow, requests[i]...)
				continue
			}
			lists = append(lists, &gathering{parser: c.Gather, queue: requests[i], item: len(kept), field: len(item)})
			item = append(item, components.Field{Name: c.Name, Kind: components.JSON})
		}
		kept = append(kept, item)
	}
	whole, notGathered := gatherAll(ctx, lists, kept)
	parsed.Items, failed = whole, append(failed, notGathered...)
	if p.opts.Replace {
		parsed.Items = nil
	}
	switch {
	case ctx.Err() != nil:
		return components.Parsed[components.Record]{}, context.Cause(ctx)
	case failed != nil:
		return parsed, failed
	}
	return parsed, nil
}

// descend returns an item as it is to be yielded, and the requests for each child.
func (p *parentParser) descend(ctx context.Context, pg *page, item components.Record) (shown components.Record, requests [][]*components.Request, err error) {
	if p.opts.Filter != nil {
		if item, err = p.opts.Filter.Process(ctx, item); err != nil {
			return nil, nil, err
		}
	}
	shown = slices.DeleteFunc(slices.Clone(item), func(f components.Field) bool { return slices.Contains(p.opts.Hide, f.Name) })
	requests = make([][]*components.Request, len(p.children))
	for i, c := range p.children {
		links := []string{pg.resp.URL}
		if c.link != nil {
			if links, err = pg.templateLinks(c.link, item); err != nil {
				return nil, nil, fmt.Errorf("%s: %w", c.link.label, err)
			}
		}
		vars := carrying(pg.request(), c.carried(shown))
		for _, link := range links {
			requests[i] = append(requests[i], &components.Request{
				URL: link, Label: c.Name, Vars: vars, Key: digestOf(vars[carriedVar]), Expect: components.TextContent,
				Priority: pg.request().Priority + 1, // deeper levels go first, so that the queue stays short
			})
		}
	}
	return shown, requests, nil
}

func (c Child) carried(item components.Record) (carried components.Record) {
	if c.Carry == nil {
		return item
	}
	for _, name := range c.Carry {
		f, _ := row.Lookup(item, name)
		f.Name = name
		carried = append(carried, f)
	}
	return carried
}
