package main

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/trawl/trawl/bench/spec"
)

// A work is a crawl for every contestant to do.
type work struct {
	name    string
	job     spec.Job
	without []string // contestants that sit it out, unless they are asked for
	// start serves the work's sites, and returns the seeds. Its error wraps
	// fs.ErrNotExist if the pages are not on this machine.
	start func(*stage) ([]string, error)
	least time.Duration // what the limits allow, if they and not the cores bound the work
}

func field(name, kind, css, xpath, attr string) spec.Field {
	return spec.Field{Name: name, Type: kind, Selector: spec.Selector{CSS: css, XPath: xpath}, Attr: attr}
}

var (
	titles = spec.Job{Shape: "title", Crawl: true, Fields: []spec.Field{spec.Title}}
	heads  = spec.Job{Shape: "h1", Crawl: true, Fields: []spec.Field{spec.Title, field("h1", "text", "h1", "", "")}}

	stories = spec.Job{Shape: "story", Fields: []spec.Field{
		field("headline", "text", "h1", "", ""),
		field("description", "text", "meta[name=description]", "", "content"),
		field("image", "text", "meta[property='og:image']", "", "content"),
		field("canonical", "text", "link[rel=canonical]", "", "href"),
		field("cited", "text", "p > a", "", "href"),
	}}
	products = spec.Job{
		Each:   spec.Selector{CSS: "article.product", XPath: "//article[@class='product']"},
		Follow: spec.Selector{CSS: "li.next a", XPath: "//li[@class='next']/a"},
		Fields: []spec.Field{
			field("name", "text", "h3 a", ".//h3/a", ""),
			field("link", "url", "h3 a", ".//h3/a", "href"),
			field("price", "float", "p.price", ".//p[@class='price']", ""),
			field("reviews", "int", "span.reviews", ".//span[@class='reviews']", ""),
			field("stocked", "bool", "p.stock", ".//p[@class='stock']", "data-stocked"),
			field("added", "date", "time", ".//time", "datetime"),
		},
	}
)

// allWorks returns the works. scale multiplies the size of those that are generated.
func allWorks(scale float64) []work {
	const python, postgres = "/usr/share/doc/python3.11/html", "/usr/share/doc/postgresql-doc-15/html"
	sized := func(n int) int { return max(int(float64(n)*scale), 2) }
	slow := []string{"scrapy"}
	return []work{
		{name: "python", job: heads, start: manual(python)},
		{name: "postgres", job: heads, start: manual(postgres)},
		{name: "python-title", job: titles, start: manual(python), without: slow},
		{name: "postgres-title", job: titles, start: manual(postgres), without: slow},
		{name: "git", job: heads, start: manual("/usr/share/doc/git-doc")},
		{name: "sqlite", job: heads, start: manual("/usr/share/doc/sqlite3")},
		apache("selector", "section=div.section h2"),
		apache("look-back", "section=//p[code]/preceding-sibling::h2"),
		apache("text", "text"),
		apache("markdown", "markdown"),
		listing("listing-css", "css", bareFrame, sized(40)),
		listing("listing-xpath", "xpath", bareFrame, sized(40)),
		listing("listing-framed", "css", realFrames, sized(16)),
		{name: "news", job: stories, start: func(s *stage) ([]string, error) {
			pages, err := newsPages()
			if err != nil {
				return nil, err
			}
			answer, paths := news(pages, sized(1080))
			base, err := s.serveTLS(answer)
			return under(base, paths...), err
		}},
		{name: "million", job: heads, without: slow, start: func(s *stage) ([]string, error) {
			base, err := s.serve("127.0.0.1", linked(sized(1_000_000)))
			return under(base, "/page/0"), err
		}},
		hosts("hosts", sized(500), sized(20), 100*time.Millisecond),
		hosts("many-hosts", sized(5000), sized(5), 200*time.Millisecond),
	}
}

func under(base string, paths ...string) (urls []string) {
	for _, path := range paths {
		urls = append(urls, base+path)
	}
	return urls
}

func manual(dir string) func(*stage) ([]string, error) {
	return func(s *stage) ([]string, error) {
		if _, err := os.Stat(filepath.Join(dir, "index.html")); err != nil { // another package may have made the folder
			return nil, err
		}
		answer, err := folder(dir)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", dir, err)
		}
		base, err := s.serve("127.0.0.1", answer)
		return under(base, "/index.html"), err
	}
}

// apache is a crawl of Apache's manual in which trawl reads one more field than
// Colly's two set-ups, which read only the title and h1.
func apache(shape, extra string) work {
	job := heads
	job.Shape, job.Extra = shape, extra
	return work{name: "apache-" + shape, job: job, start: manual("/usr/share/doc/apache2-doc/manual"), without: []string{"scrapy", "bare"}}
}

func listing(name, language string, frames func() ([]frame, error), pages int) work {
	job := products
	job.Shape, job.XPath = language, language == "xpath"
	return work{name: name, job: job, start: func(s *stage) ([]string, error) {
		around, err := frames()
		if err != nil {
			return nil, err
		}
		answer, paths := shop(around, pages)
		base, err := s.serve("127.0.0.1", answer)
		return under(base, paths...), err
	}}
}

// hosts is many distant sites, crawled under trawl's default limits. One in
// twenty is dead, and another throttles.
func hosts(name string, count, pages int, latency time.Duration) work {
	const (
		delay       = 100 * time.Millisecond // trawl's default
		concurrency = 512                    // the most that trawl's default grows to
		burst       = 8
	)
	job := heads
	job.Polite = true
	// Each live host is asked for robots.txt and its pages. That takes as long as
	// all the exchanges keep every worker busy, or as a throttling host needs.
	live, throttling, refusals := count-count/20, (count+10)/20, pages/burst
	least := max(time.Duration(live*(pages+1)+throttling*refusals)*latency/concurrency,
		time.Duration(pages+1)*delay+time.Duration(refusals)*time.Second)
	start := func(s *stage) (seeds []string, err error) {
		for i := 0; i < count && err == nil; i++ {
			var base string
			switch ip := fmt.Sprintf("127.0.%d.%d", 1+i/250, 1+i%250); i % 20 {
			case 19:
				base, err = s.refuse(ip)
			case 9:
				base, err = s.serve(ip, distant(throttled(linked(pages), burst), latency))
			default:
				base, err = s.serve(ip, distant(linked(pages), latency))
			}
			seeds = append(seeds, base+"/page/0")
		}
		return seeds, err
	}
	return work{name: name, job: job, start: start, least: least, without: []string{"no-state", "library-gogc", "colly-async", "colly-queue", "scrapy", "bare"}}
}
