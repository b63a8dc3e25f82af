// Library does a job as a program would with trawl: a struct with tags, a store
// and a CSV file. It leaves the garbage collector as it is.
package main

import (
	"context"
	"errors"
	"time"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/bench/spec"
	"github.com/trawl/trawl/components/extract/content"
	"github.com/trawl/trawl/components/parser"
	"github.com/trawl/trawl/components/processor"
	"github.com/trawl/trawl/components/seeds"
	"github.com/trawl/trawl/components/sender"
	"github.com/trawl/trawl/components/store/sqlite"
	"github.com/trawl/trawl/factory"
	"github.com/trawl/trawl/persistence"
)

type titled struct {
	URL   string `json:"url" extract:"url"`
	Title string `json:"title" extract:"title"`
}

type headed struct {
	URL   string `json:"url" extract:"url"`
	Title string `json:"title" css:"title"`
	H1    string `json:"h1" css:"h1"`
}

type withSelector struct {
	headed
	Section string `json:"section" css:"div.section h2"`
}

type withLookBack struct {
	headed
	Section string `json:"section" xpath:"//p[code]/preceding-sibling::h2"`
}

type withText struct {
	headed
	Text string `json:"text" extract:"text"`
}

type withMarkdown struct {
	headed
	Markdown string `json:"markdown" extract:"markdown"`
}

type story struct {
	URL         string `json:"url" extract:"url"`
	Headline    string `json:"headline" css:"h1"`
	Description string `json:"description" css:"meta[name=description]::attr(content)"`
	Image       string `json:"image" css:"meta[property='og:image']::attr(content)"`
	Canonical   string `json:"canonical" css:"link[rel=canonical]::attr(href)"`
	Cited       string `json:"cited" css:"p > a::attr(href)"`
}

type productByCSS struct {
	URL     string    `json:"url" extract:"url"`
	Name    string    `json:"name" css:"h3 a"`
	Link    string    `json:"link" css:"h3 a::attr(href)" type:"url"`
	Price   float64   `json:"price" css:"p.price"`
	Reviews int       `json:"reviews" css:"span.reviews"`
	Stocked bool      `json:"stocked" css:"p.stock::attr(data-stocked)"`
	Added   time.Time `json:"added" css:"time::attr(datetime)"`
}

type productByXPath struct {
	URL     string    `json:"url" extract:"url"`
	Name    string    `json:"name" xpath:".//h3/a"`
	Link    string    `json:"link" xpath:".//h3/a/@href" type:"url"`
	Price   float64   `json:"price" xpath:".//p[@class='price']"`
	Reviews int       `json:"reviews" xpath:".//span[@class='reviews']"`
	Stocked bool      `json:"stocked" xpath:".//p[@class='stock']/@data-stocked"`
	Added   time.Time `json:"added" xpath:".//time/@datetime"`
}

func main() {
	job := spec.Load()
	shapes := map[string]func(*spec.Job) error{
		"title": crawl[titled], "h1": crawl[headed], "story": crawl[story],
		"css": crawl[productByCSS], "xpath": crawl[productByXPath],
		"selector": crawl[withSelector], "look-back": crawl[withLookBack], "text": crawl[withText], "markdown": crawl[withMarkdown],
	}
	if err := shapes[job.Shape](job); !errors.Is(err, trawl.ErrPagesFailed) { // the rows tell if any are missing
		spec.Must(err)
	}
}

func crawl[T any](job *spec.Job) error {
	where := &parser.Options{Each: job.Each.CSS, Follow: job.Follow.CSS}
	if job.XPath {
		where = &parser.Options{Each: job.Each.XPath, Follow: job.Follow.XPath}
	}
	where.Extract = content.Fields()
	p := parser.Struct[T](where)
	if job.Crawl {
		p = parser.Links(p, nil)
	}
	opts := &trawl.Options{Store: sqlite.New("job.trawl")}
	if !job.Polite {
		opts.Delay, opts.PerHost = trawl.None, spec.Parallel
	}
	c, err := factory.New(sender.HTTP(nil), p, processor.Identity[T](), persistence.CSV[T](spec.OutputFile)).Pool(opts)
	if err == nil {
		_, err = c.RunAndSave(context.Background(), seeds.URLs(job.Seeds...))
	}
	return err
}
