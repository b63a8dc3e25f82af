package parser

import (
	"cmp"
	"errors"
	"reflect"
	"strings"
	"time"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/selector"
)

// An Entry is an item of an RSS or Atom feed. Its column tags name the columns
// of rows:feed, which a struct of your own may pick from too.
type Entry struct {
	Title      string     `json:"title" column:"title"`
	URL        string     `json:"url" column:"url" type:"url"`
	ID         string     `json:"id" column:"id"`
	Published  *time.Time `json:"published" column:"published"`
	Updated    *time.Time `json:"updated" column:"updated"`
	Author     string     `json:"author" column:"author"`
	Summary    string     `json:"summary" column:"summary"` // as the feed has it, often HTML
	Content    string     `json:"content" column:"content"` // likewise
	Categories []string   `json:"categories" column:"categories"`
	Enclosure  string     `json:"enclosure" column:"enclosure" type:"url"` // an attached file, such as an episode
}

const feedRows = "rows:feed"

// Feed returns a parser for RSS (0.9 to 2.0) and Atom. It sets [Options.Each].
func Feed(opts *Options) Parser[Entry] {
	o := *cmp.Or(opts, &Options{})
	o.Each = feedRows
	return Struct[Entry](&o)
}

// entryFields spells Entry as the fields of a record.
func entryFields() (fields []Field) {
	types := map[reflect.Kind]string{reflect.Pointer: "time", reflect.Slice: "[]text"}
	for f := range reflect.TypeFor[Entry]().Fields() {
		name := f.Tag.Get("column")
		fields = append(fields, Field{Name: name, Selector: "column:" + name, Type: cmp.Or(f.Tag.Get("type"), types[f.Type.Kind()])})
	}
	return fields
}

type feedReader struct {
	root, entries, categories, feedAuthor *selector.Selector
	columns                               []feedColumn
}

// A feedColumn is the first of its places that holds some text.
type feedColumn struct {
	name   string
	places []*selector.Selector
}

func newFeedReader() *feedReader {
	compile := func(path string) *selector.Selector {
		s, err := selector.Compile("xpath:" + path)
		if err != nil {
			panic(err)
		}
		return s
	}
	r := &feedReader{
		root:       compile("/rss | /feed | /rdf:RDF"),
		entries:    compile("channel/item | item | entry"),
		categories: compile("category | dc:subject"),
		feedAuthor: compile("author/name"),
	}
	for _, c := range [][]string{
		{"title", "title", "dc:title"},
		{"url", "link[@rel='alternate'][@type='text/html']/@href", "link[@rel='alternate']/@href", "link[not(@rel)]/@href", "link",
			"guid[not(@isPermaLink='false')][starts-with(normalize-space(.), 'http')]"},
		{"id", "guid", "id", "string(@rdf:about)"},
		{"published", "pubDate", "published", "dc:date", "issued"},
		{"updated", "updated", "atom:updated", "modified"},
		{"author", "author/name", "dc:creator", "author", "itunes:author"},
		{"summary", "description", "summary", "media:group/media:description"},
		{"content", "content:encoded", "content"},
		{"enclosure", "enclosure/@url", "link[@rel='enclosure']/@href", "media:content/@url"},
	} {
		column := feedColumn{name: c[0]}
		for _, path := range c[1:] {
			column.places = append(column.places, compile(path))
		}
		r.columns = append(r.columns, column)
	}
	return r
}

// The reader's selectors are fixed, and have no function that could fail.
func (r *feedReader) rows(resp *components.Response) ([]components.Record, error) {
	doc, err := selector.XML(resp.Text())
	root, isFeed, _ := r.root.First(doc)
	if !isFeed {
		return nil, errors.Join(errors.New("not an RSS or Atom feed"), err)
	}
	author, _, _ := r.feedAuthor.First(root)
	entries, _ := r.entries.All(root)
	rows := make([]components.Record, len(entries))
	for i, entry := range entries {
		for _, c := range r.columns {
			text := c.read(entry)
			if c.name == "author" {
				text = cmp.Or(text, author.Text()) // Atom's entries inherit it
			}
			field := components.Field{Name: c.name}
			if text != "" {
				field.Value = text
			}
			rows[i] = append(rows[i], field)
		}
		rows[i] = append(rows[i], components.Field{Name: "categories", Value: r.readCategories(entry)})
	}
	return rows, nil
}

func (r *feedReader) readCategories(entry selector.Node) any {
	var names []any
	nodes, _ := r.categories.All(entry)
	for _, n := range nodes {
		term, _ := n.Attr("term")
		if name := cmp.Or(term, n.Text()); name != "" {
			names = append(names, name)
		}
	}
	if names == nil {
		return nil
	}
	return names
}

func (c feedColumn) read(entry selector.Node) string {
	for _, place := range c.places {
		n, _, _ := place.First(entry)
		typ, _ := n.Attr("type")
		text := n.Text()
		switch {
		case text == "":
			continue
		case c.name == "summary" || c.name == "content":
			return innerSource(n)
		case c.name == "title" && typ == "html":
			if fragment, err := selector.Fragment(text); err == nil {
				return fragment.Text()
			}
		}
		return text
	}
	return ""
}

// innerSource returns an element's content with its line breaks, and with its
// tags if it has child elements.
func innerSource(n selector.Node) string {
	var b strings.Builder
	for c := range n.Element().ChildNodes() {
		b.WriteString(selector.HTML(c).Source())
	}
	return strings.TrimSpace(b.String())
}
