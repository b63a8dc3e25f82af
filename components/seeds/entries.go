package seeds

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net/mail"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/markup/page"
	"github.com/trawl/trawl/internal/markup/xmltree"
	"github.com/trawl/trawl/internal/web/weburl"
)

const maxXMLDepth = 200

var errNotSitemap = errors.New("not a sitemap, a sitemap index, a list of URLs or a feed")

// An entry is a page, or another sitemap, as a sitemap lists it.
type entry struct {
	loc, modified string
	index         bool
	bases         []string // the xml:base attributes that loc is relative to, outermost first
}

// readSitemap yields the entries of a sitemap in any format, which it tells by
// content alone. They come as they are read, so an error may follow some.
func readSitemap(r io.Reader, limit int64, yield func(entry) bool) error {
	raw := bufio.NewReader(r)
	r = raw
	if magic, _ := raw.Peek(2); string(magic) == "\x1f\x8b" {
		unpacked, err := gzip.NewReader(raw)
		if err != nil {
			return fmt.Errorf("unpack the sitemap: %w", err)
		}
		r = unpacked
	}
	if limit >= 0 {
		r = &limited{r, limit, limit}
	}
	text := bufio.NewReader(decoded(r))
	for {
		c, _, err := text.ReadRune()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case c <= ' ' || c == '\ufeff':
			continue
		}
		_ = text.UnreadRune() // it cannot fail after a read
		if c == '<' {
			return readXML(text, yield)
		}
		return readList(newLines(text), yield)
	}
}

type limited struct {
	r           io.Reader
	left, limit int64
}

func (l *limited) Read(p []byte) (int, error) {
	n, err := l.r.Read(p)
	l.left -= int64(n)
	if l.left < 0 {
		return 0, crawl.TooLarge(l.limit)
	}
	return n, err
}

func readList(text *lines, yield func(entry) bool) error {
	for first := true; ; text.drop(1) {
		line, ok := text.peek(0)
		if !ok {
			return text.err
		}
		if line = trim(line); line == "" || line[0] == '#' {
			continue
		}
		if _, err := weburl.Parse(line); err != nil {
			if first {
				return errNotSitemap
			}
			line = ""
		}
		first = false
		if !yield(entry{loc: line}) {
			return nil
		}
	}
}

// decoded reads r in the encoding of its byte order mark, or else of its XML declaration.
func decoded(r io.Reader) io.Reader {
	raw := bufio.NewReader(r)
	head, _ := raw.Peek(200)
	if declared := page.XMLEncoding(string(head)); declared != nil && declared != unicode.UTF8 {
		return declared.NewDecoder().Reader(raw)
	}
	return asText(raw)
}

// readXML reads a urlset, an index or a feed, whatever its namespace.
func readXML(text io.Reader, yield func(entry) bool) error {
	d := xmltree.NewDecoder(text)
	var (
		depth   int
		rooted  bool
		current *element
		bases   []string // of the open elements; empty for one that has none
	)
	for {
		token, err := d.Token()
		if _, syntax := errors.AsType[*xml.SyntaxError](err); syntax || errors.Is(err, io.EOF) {
			switch {
			case !rooted:
				return errNotSitemap
			case depth == 0: // servers append notes and warnings
				return nil
			}
		}
		if err != nil {
			return fmt.Errorf("the rest of the sitemap cannot be read: %w", err)
		}
		var finished *element
		switch t := token.(type) {
		case xml.StartElement:
			name := strings.ToLower(t.Name.Local)
			bases = append(bases[:depth], attribute(t, "base"))
			depth++
			switch {
			case depth > maxXMLDepth:
				return fmt.Errorf("elements are nested deeper than the limit of %d", maxXMLDepth)
			case depth == 1:
				if !slices.Contains([]string{"urlset", "sitemapindex", "rss", "rdf", "feed"}, name) {
					if rooted {
						return nil
					}
					return errNotSitemap
				}
				rooted = true
			case current == nil && isEntry(name, depth),
				current != nil && t.Name == current.name && depth == current.depth+1: // the last was left open
				finished, current = current, &element{name: t.Name, depth: depth, bases: stated(bases)}
			case current != nil:
				if name == "link" && len(current.loc) == 0 {
					current.bases = stated(bases)
				}
				current.open(name, t, depth)
			}
		case xml.CharData:
			current.write(t, depth)
		case xml.EndElement:
			if current != nil && depth == current.depth {
				finished, current = current, nil
			}
			depth--
		}
		if finished != nil && !yield(finished.entry()) {
			return nil
		}
	}
}

// stated returns the bases that are not empty.
func stated(bases []string) (kept []string) {
	for _, base := range bases {
		if base != "" {
			kept = append(kept, base)
		}
	}
	return kept
}

func isEntry(name string, depth int) bool {
	return name == "item" && depth <= 3 || depth == 2 && (name == "url" || name == "sitemap" || name == "entry")
}

// An element gathers the text of one entry.
type element struct {
	name  xml.Name
	depth int
	bases []string

	own, loc, guid, modified, published []byte

	into      *[]byte // takes the text of the open child
	intoDepth int
}

func (e *element) open(name string, t xml.StartElement, depth int) {
	e.into, e.intoDepth = nil, depth
	switch {
	case name == "publication_date" && strings.Contains(t.Name.Space, "news"):
		e.into = &e.published
	case depth != e.depth+1, strings.Contains(t.Name.Space, "image"), strings.Contains(t.Name.Space, "video"):
	case name == "loc":
		e.into = &e.loc
	case name == "link" && !strings.EqualFold(e.name.Local, "url"):
		if href := attribute(t, "href"); href == "" {
			e.into = &e.loc
		} else if rel := attribute(t, "rel"); len(e.loc) == 0 && (rel == "" || rel == "alternate") {
			e.loc = []byte(href)
		}
	case name == "guid":
		e.into = &e.guid
	case name == "lastmod", name == "updated":
		e.into = &e.modified
	case name == "pubdate", name == "published", name == "date":
		e.into = &e.published
	}
	if e.into != nil && len(*e.into) > 0 {
		e.into = nil // the first one counts
	}
}

func (e *element) write(text []byte, depth int) {
	switch {
	case e == nil:
	case depth == e.depth:
		e.own = append(e.own, text...)
	case depth == e.intoDepth && e.into != nil:
		*e.into = append(*e.into, text...)
	}
}

func (e *element) entry() entry {
	loc := trim(string(e.loc))
	for _, other := range [][]byte{e.guid, e.own} {
		if loc == "" {
			if u, err := weburl.Parse(string(other)); err == nil {
				loc = u.String()
			}
		}
	}
	modified := cmp.Or(trim(string(e.modified)), trim(string(e.published)))
	return entry{loc, modified, strings.EqualFold(e.name.Local, "sitemap"), e.bases}
}

func attribute(t xml.StartElement, name string) string {
	for _, a := range t.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// before reports whether all the time that a lastmod may mean is before t. One
// that names no zone is taken to be in t's.
func before(lastmod string, t time.Time) bool {
	for _, form := range [...]struct {
		layout              string
		years, months, days int
	}{
		{layout: time.RFC3339}, {layout: "2006-01-02T15:04Z07:00"}, {layout: "2006-01-02T15:04:05Z0700"},
		{layout: "2006-01-02T15:04:05"}, {layout: time.DateTime},
		{layout: time.DateOnly, days: 1}, {layout: "2006-01", months: 1}, {layout: "2006", years: 1},
	} {
		if start, err := time.ParseInLocation(form.layout, lastmod, t.Location()); err == nil {
			return start.Before(t) && !start.AddDate(form.years, form.months, form.days).After(t)
		}
	}
	sent, err := mail.ParseDate(lastmod) // as in RSS
	return err == nil && sent.Before(t)
}
