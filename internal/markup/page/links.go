package page

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/net/html/atom"

	"github.com/trawl/trawl/internal/markup/literal"
	"github.com/trawl/trawl/internal/memory"
	"github.com/trawl/trawl/internal/web/weburl"
)

// A page may have this many different links, of this many bytes in all, counting
// the base for each: a long one would otherwise multiply a small page.
const (
	maxLinks     = 500_000
	maxLinkBytes = 64 << 20
)

// linkCost is the bytes that a link takes beside its URL, up to the request that follows it.
const linkCost = 400

// A Link is somewhere that a page leads.
type Link struct {
	URL      string
	NoFollow bool
}

// linkTags are what a page's tags say about where it leads.
type linkTags struct {
	base    weburl.URL // zero if the page has no usable URL
	hrefs   []Link     // as written, less fragments and repeats
	robots  []string   // the contents of the meta elements for crawlers
	refresh string     // the content of the first meta refresh
}

func (p *Page) linkTags() *linkTags {
	p.linkTagsOnce.Do(func() {
		o, hasBase := &p.linkTagsRead, false
		o.base, _ = weburl.Parse(p.url)
		hrefs, rendered := linkSets.Get().(*linkSet), literal.Is(p.raw)
		p.visit(func(t *tag) bool {
			switch t.name {
			case atom.Base:
				if href, ok := t.lookup("href"); ok && !hasBase {
					hasBase = true
					if base, err := o.base.Resolve(p.encodeQuery(href)); err == nil {
						o.base = base
					}
				}
			case atom.Meta:
				o.readMeta(t)
			default:
				if link, ok := linkOf(t); ok && len(hrefs.links) <= maxLinks {
					if rendered {
						link.URL += weburl.HashRoute(t.attr("href"))
					}
					hrefs.add(link)
				}
			}
			return true
		})
		o.hrefs = hrefs.release()
	})
	return &p.linkTagsRead
}

func (o *linkTags) readMeta(t *tag) {
	if name := t.attr("name"); strings.EqualFold(name, "robots") || strings.EqualFold(name, agent) {
		o.robots = append(o.robots, t.attr("content"))
	}
	if o.refresh == "" && !t.noscript && strings.EqualFold(t.attr("http-equiv"), "refresh") {
		o.refresh = t.attr("content")
	}
}

// linkOf returns the link that a tag makes, unresolved and without its fragment.
func linkOf(t *tag) (link Link, ok bool) {
	rel := t.attr("rel")
	switch t.name {
	case atom.A, atom.Area:
		link.URL, ok = t.lookup("href")
	case atom.Frame, atom.Iframe:
		link.URL = t.attr("src")
		ok = link.URL != ""
	case atom.Link:
		if hasWord(rel, "next") || hasWord(rel, "prev") || hasWord(rel, "previous") {
			link.URL, ok = t.lookup("href")
		}
	}
	if i := strings.IndexByte(link.URL, '#'); i > 0 && link.URL[i-1] <= ' ' {
		link.URL = link.URL[:i+1] // the space is part of the path, but would be trimmed
	} else if i >= 0 {
		link.URL = link.URL[:i]
	}
	link.NoFollow = rel != "" && hasWord(rel, "nofollow")
	return link, ok
}

// Links returns the page's http and https links, in order and once each.
// robotsTags are the values of its X-Robots-Tag header.
func (p *Page) Links(ctx context.Context, robotsTags []string) ([]Link, error) {
	o := p.linkTags()
	if len(o.hrefs) > maxLinks {
		return nil, fmt.Errorf("the page is past the limit of %d links per page", maxLinks)
	}
	size := 0
	for _, href := range o.hrefs {
		size += len(o.base.String()) + len(href.URL)
		if size > maxLinkBytes {
			return nil, fmt.Errorf("the page is past the limit of %d MiB of links per page", maxLinkBytes>>20)
		}
	}
	if err := memory.From(ctx).Reserve(ctx, int64(size+linkCost*len(o.hrefs))); err != nil {
		return nil, err
	}
	noFollow := p.Asks("nofollow", robotsTags)
	links := linkSets.Get().(*linkSet)
	for _, href := range o.hrefs {
		if to, err := o.base.Resolve(p.encodeQuery(href.URL)); err == nil {
			links.add(Link{detach(to.String(), href.URL) + p.hashRoute(href.URL), noFollow || href.NoFollow})
		}
	}
	return links.release(), nil
}

// base returns what the page's links are relative to. Few pages name one, and
// the others need no scan.
func (p *Page) base() weburl.URL {
	p.baseOnce.Do(func() {
		p.baseURL, _ = weburl.Parse(p.url)
		if containsFold(p.Text(), "<base", 1) {
			p.baseURL = p.linkTags().base
		}
	})
	return p.baseURL
}

// Target returns where a click on href leads.
func (p *Page) Target(href string) (string, error) {
	to, err := p.base().Resolve(p.encodeQuery(href))
	return detach(to.String(), href) + p.hashRoute(href), err
}

// hashRoute returns the fragment that a link keeps: only in a browser does one
// lead to another page.
func (p *Page) hashRoute(href string) string {
	if !literal.Is(p.raw) {
		return ""
	}
	return weburl.HashRoute(href)
}

// Resolve is like Target, but keeps the fragment and takes any scheme.
func (p *Page) Resolve(href string) (string, error) {
	return p.base().Absolute(p.encodeQuery(href))
}

// detach copies a URL that is part of href, so that a queued link does not keep
// the whole text of its page in memory.
func detach(url, href string) string {
	if strings.HasPrefix(weburl.Trim(href), url) {
		return strings.Clone(url)
	}
	return url
}

// encodeQuery spells href's query in the page's charset, as browsers do.
func (p *Page) encodeQuery(href string) string {
	p.Text() // sets p.encoding
	if p.encoding == nil {
		return href
	}
	beforeFragment, _, _ := strings.Cut(href, "#")
	start := strings.IndexByte(beforeFragment, '?')
	if start < 0 {
		return href
	}
	var out strings.Builder
	out.WriteString(href[:start])
	encoder := p.encoding.NewEncoder()
	for _, r := range beforeFragment[start:] {
		if r < utf8.RuneSelf {
			out.WriteRune(r)
			continue
		}
		encoded, err := encoder.String(string(r))
		if err != nil {
			fmt.Fprintf(&out, "%%26%%23%d%%3B", r) // the escaped character reference
			continue
		}
		for _, c := range []byte(encoded) {
			if c <= ' ' || c > '~' || c == '#' {
				fmt.Fprintf(&out, "%%%02X", c)
			} else {
				out.WriteByte(c)
			}
		}
	}
	return out.String() + href[len(beforeFragment):]
}

func hasWord(list, word string) bool {
	for w := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || isSpaceRune(r) }) {
		if strings.EqualFold(w, word) {
			return true
		}
	}
	return false
}

// A linkSet keeps links in order, once each. A link is NoFollow only if every
// mention of it is.
type linkSet struct {
	links []Link
	index map[string]int
}

var linkSets = sync.Pool{New: func() any { return &linkSet{index: map[string]int{}} }}

func (s *linkSet) add(link Link) {
	if i, ok := s.index[link.URL]; ok {
		s.links[i].NoFollow = s.links[i].NoFollow && link.NoFollow
		return
	}
	s.index[link.URL] = len(s.links)
	s.links = append(s.links, link)
}

// release returns the links, and the set to its pool.
func (s *linkSet) release() []Link {
	const largestReused = 1024 // clearing a map takes time by the most it ever held
	if len(s.links) > largestReused {
		return s.links
	}
	links := append([]Link(nil), s.links...)
	clear(s.index)
	clear(s.links)
	s.links = s.links[:0]
	linkSets.Put(s)
	return links
}
