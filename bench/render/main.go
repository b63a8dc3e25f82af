// Render compares trawl with Playwright on pages that a script draws. It serves
// the site on loopback, checks that all contestants get the same rows, and prints
// what each took, the start and the end of its browser included. It needs
// Chromium on PATH. From the bench directory:
//
//	npm install --prefix render   once; without it, Playwright sits out
//	go run ./render
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"math"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/trawl/trawl/bench/contest"
	"github.com/trawl/trawl/bench/spec"
)

// tabs is trawl's default, and what Playwright is given.
const tabs = 4

type options struct {
	pages, runs int
	latency     time.Duration
}

func main() {
	var o options
	flag.IntVar(&o.pages, "pages", 100, "the pages to render")
	flag.IntVar(&o.runs, "runs", 5, "runs of each contestant")
	flag.DurationVar(&o.latency, "latency", 0, "how long the site takes over each answer")
	flag.Parse()
	log.SetFlags(0)
	if err := o.bench(os.Stdout); err != nil {
		log.Fatal(err)
	}
}

// A contestant is a command that does the job, and what its runs took.
type contestant struct {
	name    string
	command []string
	runs    []contest.Cost
}

func (o options) bench(out io.Writer) error {
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		return err
	}
	bin, err := os.MkdirTemp("", "bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(bin)
	if err := contest.Build(bin, "./render/library"); err != nil {
		return err
	}
	site := httptest.NewServer(newSite(o.latency))
	defer site.Close()
	job := newJob(site.URL, o.pages)

	contestants := []*contestant{
		{name: "command", command: append(contest.TrawlCommand(bin, job), "--render", "always")},
		{name: "library", command: []string{filepath.Join(bin, "library")}},
	}
	peers, err := playwright(chromium)
	if err != nil {
		log.Printf("Playwright is left out: %v", err)
	}
	contestants = append(contestants, peers...)
	if err := o.race(bin, job, contestants); err != nil {
		return err
	}
	o.print(out, contestants)
	return nil
}

func newJob(site string, pages int) *spec.Job {
	job := &spec.Job{
		Each: spec.Selector{CSS: "article.product"},
		Fields: []spec.Field{
			{Name: "name", Type: "text", Selector: spec.Selector{CSS: "h3"}},
			{Name: "price", Type: "text", Selector: spec.Selector{CSS: "p.price"}},
		},
	}
	for page := range pages {
		job.Seeds = append(job.Seeds, fmt.Sprint(site, "/products/", page))
	}
	return job
}

// playwright returns Playwright as it comes, and with images turned off as in trawl.
func playwright(chromium string) ([]*contestant, error) {
	node, err := exec.LookPath("node")
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat("render/node_modules/playwright-core"); err != nil {
		return nil, errors.New("it is not installed; run npm install --prefix render")
	}
	script, err := filepath.Abs("render/playwright.js")
	if err != nil {
		return nil, err
	}
	return []*contestant{
		{name: "playwright", command: []string{node, script, chromium, strconv.Itoa(tabs), "images"}},
		{name: "playwright-no-images", command: []string{node, script, chromium, strconv.Itoa(tabs), "no-images"}},
	}, nil
}

// race runs the contestants in rounds, so that a change in the machine's speed falls on them all.
func (o options) race(bin string, job *spec.Job, contestants []*contestant) error {
	var want []string
	for range max(o.runs, 1) {
		for _, c := range contestants {
			took, rows, err := contest.Run(bin, job, c.command)
			if err != nil {
				return fmt.Errorf("%s: %w", c.name, err)
			}
			if items := len(rows) - 1; items != o.pages*productsPerPage {
				return fmt.Errorf("%s got %d of %d items", c.name, items, o.pages*productsPerPage)
			}
			if want == nil {
				want = rows
			}
			if err := contest.Agree(want, rows); err != nil {
				return fmt.Errorf("%s disagrees with %s: %w", c.name, contestants[0].name, err)
			}
			c.runs = append(c.runs, took)
		}
	}
	return nil
}

func (o options) print(out io.Writer, contestants []*contestant) {
	fastestPeer := math.Inf(1)
	for _, c := range contestants {
		if strings.HasPrefix(c.name, "playwright") {
			fastestPeer = min(fastestPeer, contest.Median(c.runs).Wall)
		}
	}
	fmt.Fprintf(out, "%s\n%d pages in %d tabs, %s an answer\n\n", contest.Hardware(), o.pages, tabs, o.latency)
	fmt.Fprintln(out, "| Contestant | Runs | Wall, s | CPU, s | Pages a second | Against the faster Playwright |")
	fmt.Fprintln(out, "|---|--:|--:|--:|--:|--:|")
	for _, c := range contestants {
		median, ratio := contest.Median(c.runs), ""
		if !math.IsInf(fastestPeer, 1) {
			ratio = fmt.Sprintf("%.2f×", fastestPeer/median.Wall)
		}
		fmt.Fprintf(out, "| %s | %d | %.2f | %.2f | %.1f | %s |\n", c.name, len(c.runs), median.Wall, median.CPU, float64(o.pages)/median.Wall, ratio)
	}
}
