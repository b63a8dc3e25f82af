package job

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/auto"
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

// factory wires the job's routes between a sender and a persister. If wrap is
// set, each route's parser goes through it.
func (j *Job) factory(sender components.HTTPSender, persister components.Persister[record],
	wrap func(Route, recordParser) recordParser,
) *factory.Factory[record] {
	parse, process := func(r Route) recordParser {
		if wrap == nil {
			return j.parser(r.Reading)
		}
		return wrap(r, j.parser(r.Reading))
	}, j.processors()
	top := Route{Reading: j.topReading()}
	f := factory.New(sender, parse(top), process(top.Reading), persister)
	for _, r := range j.Routes {
		f.Add(factory.Route(r.match(), nil, parse(r), process(r.Reading)))
	}
	j.setPaces(f)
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

// allRoutes returns the job's routes, and last the one that takes the rest.
func (j *Job) allRoutes() []Route {
	return append(slices.Clone(j.Routes), Route{Reading: j.topReading()})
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
	if r.Each != "" || len(j.Routes) > 0 {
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
	return j.Crawl || slices.ContainsFunc(j.allRoutes(), func(r Route) bool { return r.Follow != "" || len(r.Links) > 0 })
}

func (j *Job) parser(r Reading) recordParser {
	// One parser that picks both items and links reads a page only once.
	together := r.Follow != "" && !j.NoFollow && (len(r.Fields) > 0 || r.Each != "")
	unlinked := r
	if !together {
		unlinked.Follow = ""
	}
	p := j.items(unlinked)
	if len(j.Keep) > 0 {
		p = &columnKeeper{p, j.Keep}
	}
	for _, label := range slices.Sorted(maps.Keys(r.Links)) {
		p = parser.Links(p, &parser.LinkOptions{Selector: string(r.Links[label]), NoFollow: j.NoFollow, Label: label})
	}
	if !together && (r.Follow != "" || j.Crawl && len(r.Links) == 0) {
		p = parser.Links(p, &parser.LinkOptions{Selector: string(r.Follow), NoFollow: j.NoFollow})
	}
	return p
}

// items returns the parser of a reading's items. What a route leaves unsaid
// about values, the job says.
func (j *Job) items(r Reading) recordParser {
	if len(r.Fields) == 0 && r.Each == "" {
		return components.ParseFunc(func(context.Context, *components.Response) (components.Parsed[record], error) {
			return components.Parsed[record]{}, nil
		})
	}
	var fields []parser.Field
	for _, f := range r.Fields {
		fields = append(fields, f.parsed())
	}
	newParser := parser.Fields
	if r.Each == Auto {
		newParser = auto.Parser
	}
	return newParser(fields, &parser.Options{
		Each: string(r.Each), Follow: string(r.Follow), Detail: string(r.Detail), Extract: content.Fields(),
		Decimal: rune(cmp.Or(r.Decimal, j.Decimal)), Layout: cmp.Or(r.DateLayout, j.DateLayout), Null: slices.Concat(r.Null, j.Null),
	})
}

// A columnKeeper puts columns of the input before the fields of each item.
type columnKeeper struct {
	inner   recordParser
	columns []string
}

func (k *columnKeeper) Unwrap() recordParser { return k.inner }

func (k *columnKeeper) Parse(ctx context.Context, resp *components.Response) (components.Parsed[record], error) {
	parsed, err := k.inner.Parse(ctx, resp)
	kept := make(record, len(k.columns))
	for i, name := range k.columns {
		kept[i] = components.Field{Name: name, Kind: components.Text}
		if value := resp.Request.Vars[name]; value != "" {
			kept[i].Value = value
		}
	}
	for i, item := range parsed.Items {
		parsed.Items[i] = slices.Concat(kept, item)
	}
	return parsed, err
}

// processors returns the processor for each reading. They share their keys and
// their downloads.
func (j *Job) processors() func(Reading) recordProcessor {
	first := processor.Identity[record]()
	if len(j.Key) > 0 {
		first = processor.UniqueFields(j.Key...)
	}
	var downloads []recordProcessor
	for _, d := range j.Download {
		downloads = append(downloads, processor.DownloadField(d.Field, string(d.Dir), nil))
	}
	return func(r Reading) recordProcessor {
		p := first
		for i, d := range j.Download {
			if len(r.Fields) == 0 || r.has(d.Field) || slices.Contains(j.Keep, d.Field) {
				p = processor.Chain(p, downloads[i])
			}
		}
		return p
	}
}

func (r Reading) has(field string) bool {
	return slices.ContainsFunc(r.Fields, func(f Field) bool { return f.Name == field })
}
