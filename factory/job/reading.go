package job

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/auto"
	"github.com/trawl/trawl/components/expression"
	"github.com/trawl/trawl/components/extract/content"
	"github.com/trawl/trawl/components/parser"
	"github.com/trawl/trawl/components/processor"
	"github.com/trawl/trawl/factory"
	"github.com/trawl/trawl/persistence/output"
)

type (
	record          = components.Record
	recordParser    = components.ResponseParser[record]
	recordProcessor = components.DataProcessor[record, record]
)

// factory wires the job's routes between a sender and a persister. Each route's
// parser goes through wrap.
func (j *Job) factory(sender components.HTTPSender, persister components.Persister[record],
	wrap func(Route, recordParser) recordParser,
) *factory.Factory[record] {
	top, process := Route{Reading: j.topReading()}, j.processors()
	f := factory.New(sender, wrap(top, j.routeParser(top)), process(top), persister)
	for _, r := range slices.Concat(j.Routes, j.levels()) {
		if r.level != nil && r.level.Gather {
			continue // its parent's parser reads its pages
		}
		f.Add(factory.Route(r.match(), nil, wrap(r, j.routeParser(r)), process(r)))
	}
	j.setPaces(f)
	j.paceFiles(f)
	return f
}

func (r Route) match() (m factory.Match) {
	if r.Host != "" {
		m = factory.Host(r.Host)
	}
	if r.Path != "" {
		m = m.Path(r.Path)
	}
	return m.Label(r.Label)
}

// allRoutes returns the job's routes, those of its levels, and last the one that takes the rest.
func (j *Job) allRoutes() []Route {
	return slices.Concat(j.Routes, j.levels(), []Route{{Reading: j.topReading()}})
}

// router returns the function that gives a request's place in allRoutes, or -1.
func (j *Job) router() func(*components.Request) int {
	var matches []factory.Match
	for _, r := range j.allRoutes() {
		matches = append(matches, r.match())
	}
	return func(req *components.Request) int {
		return slices.IndexFunc(matches, func(m factory.Match) bool { return m.Matches(req) })
	}
}

// topReading is how the pages that no route takes are read.
func (j *Job) topReading() Reading {
	r := j.Reading
	if r.Each != "" || len(j.Routes) > 0 || len(r.Children) > 0 {
		return r
	}
	if len(r.Fields) == 0 {
		r.Fields = []Field{{Name: "url"}, {Name: "status"}, {Name: "title"}}
	}
	if len(r.contents()) == 0 { // then a file of text gets the page's
		for _, target := range j.Output {
			if name := output.ContentField(string(target)); name != "" && !r.has(name) {
				r.Fields = append(slices.Clip(r.Fields), Field{Name: name})
			}
		}
	}
	return r
}

// contents returns the fields that could be what a file of text holds.
func (r Reading) contents() []Field {
	return slices.DeleteFunc(slices.Clone(r.Fields), func(f Field) bool {
		return slices.Contains([]string{"url", "site", "status", "title"}, f.Name)
	})
}

// followsLinks reports whether any page leads to others, apart from detail pages.
func (j *Job) followsLinks() bool {
	return j.Crawl || slices.ContainsFunc(j.allRoutes(), func(r Route) bool { return r.Follow != "" || r.Page != "" || len(r.Links) > 0 })
}

// followsAll reports whether a route's pages lead to every link in scope.
func (j *Job) followsAll(r Route) bool {
	return j.Crawl && r.level == nil && r.Follow == "" && len(r.Links) == 0
}

// pageParser returns the parser of a route's own items and links, without its levels.
func (j *Job) pageParser(r Route) recordParser {
	// One parser that picks both items and links reads a page only once.
	// Only links have nofollow, and only that parser can tell when a cursor is stuck.
	together := r.Follow != "" && r.makesItems() && (!j.NoFollow || r.Follow.isCursor())
	unlinked, page := r.Reading, ""
	if !together {
		unlinked.Follow = ""
	}
	if r.Each == "" && len(r.Links) > 0 { // then the first links tell when a page is empty
		unlinked.Page, page = "", r.Page
	}
	p := j.items(unlinked)
	if len(j.Keep) > 0 && r.level == nil { // a level gets them from its parent
		p = &columnKeeper{p, j.Keep}
	}
	for _, label := range slices.Sorted(maps.Keys(r.Links)) {
		p = parser.Links(p, &parser.LinkOptions{Selector: string(r.Links[label]), NoFollow: j.NoFollow, Label: label, Page: page})
		page = ""
	}
	if !together && r.Follow != "" || j.followsAll(r) {
		p = parser.Links(p, &parser.LinkOptions{Selector: string(r.Follow), NoFollow: j.NoFollow})
	}
	return p
}

// items returns the parser of a reading's items. What a route leaves unsaid
// about values, the job says.
func (j *Job) items(r Reading) recordParser {
	if !r.makesItems() {
		return components.ParseFunc(func(context.Context, *components.Response) (components.Parsed[record], error) {
			return components.Parsed[record]{}, nil
		})
	}
	var fields []parser.Field
	for _, f := range r.Fields {
		fields = append(fields, f.parsed())
	}
	for _, l := range r.Children {
		if name := l.linkField(); name != "" {
			fields = append(fields, parser.Field{Name: name, Selector: string(l.Link), Type: "[]url"})
		}
	}
	newParser := parser.Fields
	if r.Each == Auto {
		newParser = auto.Parser
	}
	return newParser(fields, &parser.Options{
		Each: string(r.Each), Follow: string(r.Follow), Page: r.Page, Detail: string(r.Detail),
		Extract: content.Fields(), Expr: expression.Compile,
		Decimal: rune(cmp.Or(r.Decimal, j.Decimal)), Layout: cmp.Or(r.DateLayout, j.DateLayout), Null: slices.Concat(r.Null, j.Null),
		Approximate: r.Approximate || j.Approximate,
	})
}

// A columnKeeper puts columns of the input before the fields of each item.
type columnKeeper struct {
	inner   recordParser
	columns []string
}

func (k *columnKeeper) Unwrap() recordParser { return k.inner }

// Fields implements [parser.FieldLister].
func (k *columnKeeper) Fields() record {
	if own := parser.FieldsOf(k.inner); own != nil {
		return slices.Concat(keptColumns(k.columns), own)
	}
	return nil
}

func keptColumns(names []string) record {
	kept := make(record, len(names))
	for i, name := range names {
		kept[i] = components.Field{Name: name, Kind: components.Text}
	}
	return kept
}

func (k *columnKeeper) Parse(ctx context.Context, resp *components.Response) (components.Parsed[record], error) {
	parsed, err := k.inner.Parse(ctx, resp)
	kept := keptColumns(k.columns)
	for i, name := range k.columns {
		if value := resp.Request.Vars[name]; value != "" {
			kept[i].Value = value
		}
	}
	for i, item := range parsed.Items {
		parsed.Items[i] = slices.Concat(kept, item)
	}
	return parsed, err
}

// processors returns the processor for each route. They share their downloads,
// and those with one output share their keys.
func (j *Job) processors() func(Route) recordProcessor {
	unique := map[*Level]recordProcessor{nil: uniqueBy(j.Key)}
	var downloads []recordProcessor
	for _, d := range j.Download {
		downloads = append(downloads, processor.DownloadField(d.Field, string(d.Dir), nil))
	}
	return func(r Route) recordProcessor {
		if unique[r.into] == nil {
			unique[r.into] = uniqueBy(r.into.Key)
		}
		p := unique[r.into]
		if r.Where != "" && !r.filtersWhileParsing() {
			p = processor.Chain(expression.Where[record](string(r.Where), j.fieldsOf(r)), p)
		}
		for i, d := range j.Download {
			if fields := j.fieldsOf(r); fields == nil || hasField(fields, d.Field) {
				p = processor.Chain(p, downloads[i])
			}
		}
		if r.into != nil {
			p = processor.Chain(p, marked(r.into))
		}
		return p
	}
}

func uniqueBy(key Names) recordProcessor {
	if len(key) == 0 {
		return processor.Identity[record]()
	}
	return processor.UniqueFields(key...)
}

func (r Reading) makesItems() bool {
	return len(r.Fields) > 0 || r.Each != "" || len(r.linkFields()) > 0
}

func (r Reading) has(field string) bool {
	return slices.ContainsFunc(r.Fields, func(f Field) bool { return f.Name == field })
}
