// Package collyjob does a job with Colly.
package collyjob

import (
	"math"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/gocolly/colly/v2"
	"github.com/gocolly/colly/v2/queue"

	"github.com/trawl/trawl/bench/spec"
)

// Options say how Colly is set up.
type Options struct {
	Queue bool                            // use its queue package, rather than Async
	Extra func(*colly.HTMLElement) string // reads the job's extra field from a page's root, if it has one
}

// Run does the job, and ends the program on an error.
func Run(job *spec.Job, opts Options) {
	out := job.Create()
	defer out.Close()

	home, err := url.Parse(job.Seeds[0])
	spec.Must(err)
	c := colly.NewCollector(colly.AllowedDomains(home.Hostname()))
	c.WithTransport(&http.Transport{MaxIdleConnsPerHost: spec.Parallel})
	drive := async
	if opts.Queue {
		drive = queued
	}
	visit, wait := drive(c)
	follow := func(from *colly.Request, href string) {
		// Colly would fetch a page again for each fragment.
		if href, _, _ = strings.Cut(href, "#"); href == "" {
			return
		}
		if link := from.AbsoluteURL(href); strings.HasPrefix(link, home.Scheme+"://"+home.Host+"/") {
			visit(link)
		}
	}
	// Each kind of callback parses the page, so a job uses only one kind.
	if job.XPath {
		byXPath(c, job, out, follow)
	} else {
		byCSS(c, job, opts, out, follow)
	}
	for _, seed := range job.Seeds {
		visit(seed)
	}
	wait()
}

func async(c *colly.Collector) (visit func(string), wait func()) {
	c.Async = true
	spec.Must(c.Limit(&colly.LimitRule{DomainGlob: "*", Parallelism: spec.Parallel}))
	return func(link string) { _ = c.Visit(link) }, c.Wait // the error is "already visited"
}

// queued keeps its own seen set, since the queue would hold every repeat of a
// link until its turn came.
func queued(c *colly.Collector) (visit func(string), wait func()) {
	c.AllowURLRevisit = true
	q, err := queue.New(spec.Parallel, &queue.InMemoryQueueStorage{MaxSize: math.MaxInt})
	spec.Must(err)
	var mu sync.Mutex
	seen := map[string]bool{}
	visit = func(link string) {
		mu.Lock()
		known := seen[link]
		seen[link] = true
		mu.Unlock()
		if !known {
			u, err := url.Parse(link)
			spec.Must(err)
			spec.Must(q.AddRequest(&colly.Request{URL: u, Method: http.MethodGet})) // unlike AddURL, it wakes the queue
		}
	}
	return visit, func() { spec.Must(q.Run(c)) }
}

func byCSS(c *colly.Collector, job *spec.Job, opts Options, out *spec.Output, follow func(*colly.Request, string)) {
	write := func(e *colly.HTMLElement) {
		row := []string{e.Request.URL.String()}
		for _, f := range job.Fields {
			match := e.DOM.Find(f.CSS).First()
			text, _ := match.Attr(f.Attr)
			if f.Attr == "" {
				text = match.Text()
			}
			row = append(row, f.Value(text, e.Request.AbsoluteURL))
		}
		if job.Extra != "" {
			row = append(row, opts.Extra(e))
		}
		out.Write(row)
	}
	if job.Each.CSS != "" {
		c.OnHTML(job.Each.CSS, write)
	} else {
		// A callback on "html" would first gather the whole page's text.
		c.OnHTML("head", func(e *colly.HTMLElement) {
			e.DOM = e.DOM.Parent()
			write(e)
		})
	}
	links := job.Follow.CSS
	if job.Crawl {
		links = "a[href]"
	}
	if links != "" {
		c.OnHTML(links, func(e *colly.HTMLElement) { follow(e.Request, e.Attr("href")) })
	}
}

func byXPath(c *colly.Collector, job *spec.Job, out *spec.Output, follow func(*colly.Request, string)) {
	c.OnXML(job.Each.XPath, func(e *colly.XMLElement) {
		row := []string{e.Request.URL.String()}
		for _, f := range job.Fields {
			var text string
			if f.Attr == "" {
				text = e.ChildText(f.XPath)
			} else {
				text = e.ChildAttr(f.XPath, f.Attr)
			}
			row = append(row, f.Value(text, e.Request.AbsoluteURL))
		}
		out.Write(row)
	})
	c.OnXML(job.Follow.XPath, func(e *colly.XMLElement) { follow(e.Request, e.Attr("href")) })
}
