package parser

import (
	"cmp"
	"errors"
	"reflect"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/html"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/selector"
	"github.com/trawl/trawl/internal/markup/xmltree"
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
	root, categories, feedAuthor *selector.Selector
	columns                      []feedColumn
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

// rows reads each entry as it ends, so that the feed's tree stays small. The
// reader's selectors are fixed, and have no function that could fail.
func (r *feedReader) rows(resp *components.Response) ([]components.Record, error) {
	var rows []components.Record
	doc, err := xmltree.Parse(resp.Context(), resp.Text(), func(n *html.Node) bool {
		if !isEntry(n) {
			return false
		}
		rows = append(rows, r.row(resp.URL, selector.HTML(n)))
		return true
	})
	root, isFeed, _ := r.root.First(selector.HTML(doc))
	if !isFeed {
		return nil, errors.Join(errors.New("not an RSS or Atom feed"), err)
	}
	author, _, _ := r.feedAuthor.First(root)
	if name := author.Text(); name != "" { // Atom's entries inherit it
		at := slices.IndexFunc(r.columns, func(c feedColumn) bool { return c.name == "author" })
		for _, row := range rows {
			row[at].Value = cmp.Or[any](row[at].Value, name)
		}
	}
	return rows, nil
}

// isEntry reports whether n is an item or an entry of the root, or an item of its channel.
func isEntry(n *html.Node) bool {
	root := n.Parent
	if n.Data == "item" && root.Data == "channel" {
		root = root.Parent
	}
	return (n.Data == "item" || n.Data == "entry") && root.Parent != nil && root.Parent.Type == html.DocumentNode
}

func (r *feedReader) row(feedURL string, entry selector.Node) components.Record {
	row := make(components.Record, len(r.columns), len(r.columns)+1)
	for i, c := range r.columns {
		row[i].Name = c.name
		if text := c.read(feedURL, entry); text != "" {
			row[i].Value = text
		}
	}
	return append(row, components.Field{Name: "categories", Value: r.readCategories(entry)})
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

func (c feedColumn) read(feedURL string, entry selector.Node) string {
	for _, place := range c.places {
		n, _, _ := place.First(entry)
		typ, _ := n.Attr("type")
		text := n.Text()
		switch {
		case text == "":
			continue
		case c.name == "summary" || c.name == "content":
			return innerSource(n)
		case c.name == "url" || c.name == "enclosure":
			return xmltree.Rebase(feedURL, n.Bases(), text)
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
