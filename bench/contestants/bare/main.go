// Bare does a job with the least code that gets the right rows: net/http, the
// HTML parser and CSS selectors, or only a lexer if the title is all it needs.
// It has no politeness, retries, store, charsets or care for odd input. It
// marks the limit of those libraries, and is no crawler to use.
package main

import (
	"bytes"
	"net/http"
	"net/url"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"

	"github.com/andybalholm/cascadia"
	"github.com/tdewolff/parse/v2"
	lex "github.com/tdewolff/parse/v2/html"
	"golang.org/x/net/html"

	"github.com/trawl/trawl/bench/spec"
)

type crawler struct {
	*spec.Job
	out       *spec.Output
	transport http.Transport
	cores     chan struct{}
	selectors map[string]cascadia.Selector

	mu      sync.Mutex
	more    sync.Cond
	seen    map[string]bool
	queue   []string
	pending sync.WaitGroup
}

func main() {
	debug.SetGCPercent(400)
	c := &crawler{Job: spec.Load(), cores: make(chan struct{}, runtime.GOMAXPROCS(0)), seen: map[string]bool{}}
	c.out, c.more.L, c.transport.MaxIdleConnsPerHost = c.Create(), &c.mu, spec.Parallel
	defer c.out.Close()
	if c.Crawl {
		c.Follow.CSS = "a[href]"
	}
	c.selectors = map[string]cascadia.Selector{}
	for _, f := range append([]spec.Field{{Selector: c.Each}, {Selector: c.Follow}}, c.Fields...) {
		if f.CSS != "" {
			c.selectors[f.CSS] = cascadia.MustCompile(f.CSS)
		}
	}
	for _, seed := range c.Seeds {
		c.add(seed)
	}
	for range spec.Parallel {
		go func() {
			for body := new(bytes.Buffer); ; c.pending.Done() {
				c.visit(c.next(), body)
			}
		}()
	}
	c.pending.Wait()
}

func (c *crawler) add(link string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.seen[link] {
		c.seen[link], c.queue = true, append(c.queue, link)
		c.pending.Add(1)
		c.more.Signal()
	}
}

func (c *crawler) next() (link string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for len(c.queue) == 0 {
		c.more.Wait()
	}
	link, c.queue = c.queue[0], c.queue[1:]
	return link
}

func (c *crawler) visit(link string, body *bytes.Buffer) {
	req, err := http.NewRequest(http.MethodGet, link, nil)
	spec.Must(err)
	resp, err := c.transport.RoundTrip(req)
	spec.Must(err)
	defer resp.Body.Close()
	body.Reset()
	_, err = body.ReadFrom(resp.Body)
	if spec.Must(err); resp.StatusCode != http.StatusOK {
		return
	}

	c.cores <- struct{}{}
	defer func() { <-c.cores }()
	read, hrefs := c.parse, map[string]bool{}
	if c.Shape == "title" {
		read = c.scan
	}
	read(req.URL, body.Bytes(), func(href string) {
		href, _, _ = strings.Cut(href, "#")
		hrefs[href] = true
	})
	for href := range hrefs {
		if to, err := req.URL.Parse(href); err == nil && to.Host == req.URL.Host {
			c.add(to.String())
		}
	}
}

func (c *crawler) parse(page *url.URL, body []byte, found func(href string)) {
	root, err := html.Parse(bytes.NewReader(body))
	spec.Must(err)
	resolve := func(href string) string {
		to, err := page.Parse(href)
		spec.Must(err)
		return to.String()
	}
	blocks := []*html.Node{root}
	if c.Each.CSS != "" {
		blocks = c.selectors[c.Each.CSS].MatchAll(root)
	}
	for _, block := range blocks {
		row := []string{page.String()}
		for _, f := range c.Fields {
			row = append(row, f.Value(text(c.selectors[f.CSS].MatchFirst(block), f.Attr), resolve))
		}
		c.out.Write(row)
	}
	if c.Follow.CSS != "" {
		for _, a := range c.selectors[c.Follow.CSS].MatchAll(root) {
			found(text(a, "href"))
		}
	}
}

// text returns an element's attribute or, if none is named, its text.
func text(n *html.Node, attr string) string {
	if n == nil {
		return ""
	}
	if attr != "" {
		for _, a := range n.Attr {
			if a.Key == attr {
				return a.Val
			}
		}
		return ""
	}
	var all strings.Builder
	for d := range n.Descendants() {
		if d.Type == html.TextNode {
			all.WriteString(d.Data)
		}
	}
	return all.String()
}

func (c *crawler) scan(page *url.URL, body []byte, found func(href string)) {
	var tag []byte
	var title string
	for lexer := lex.NewLexer(parse.NewInputBytes(body)); ; {
		switch kind, data := lexer.Next(); {
		case kind == lex.ErrorToken:
			c.out.Write([]string{page.String(), title})
			return
		case kind == lex.StartTagToken:
			tag = lexer.Text()
		case kind == lex.EndTagToken:
			tag = nil
		case kind == lex.AttributeToken && string(tag) == "a" && string(lexer.AttrKey()) == "href":
			found(html.UnescapeString(string(bytes.Trim(lexer.AttrVal(), `"'`))))
		case kind == lex.TextToken && string(tag) == "title" && title == "":
			title = html.UnescapeString(string(data))
		}
	}
}
