// Bench runs trawl and its peers in turn on the same crawls, checks that they
// get the same rows, and prints what each took. It serves every site itself, on
// loopback. Run it from this directory; docs/performance.md has the method.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/trawl/trawl/bench/contest"
)

type options struct {
	works, only  string // names, with commas between; empty for all
	site, scrapy string
	earlier      string // a checkout
	runs         int
	enough       time.Duration
	scale        float64
}

func main() {
	var o options
	scrapy, _ := exec.LookPath("scrapy") // without it, Scrapy sits out
	flag.StringVar(&o.works, "works", "", "the works to run, with commas between (default all)")
	flag.StringVar(&o.only, "contestants", "", "the contestants to run, with commas between (default all)")
	flag.StringVar(&o.site, "site", "", "crawl this `folder` from its index.html, as the works site and site-title")
	flag.StringVar(&o.scrapy, "scrapy", scrapy, "the `path` of the scrapy command")
	flag.StringVar(&o.earlier, "earlier", "", "also run the trawl that is checked out in this `folder`, and compare with it")
	flag.IntVar(&o.runs, "runs", 5, "runs of each contestant on each work")
	flag.DurationVar(&o.enough, "enough", 4*time.Second, "repeat no contestant that has spent this long on a work")
	flag.Float64Var(&o.scale, "scale", 1, "multiplies the size of the generated works")
	flag.Parse()
	log.SetFlags(0)
	if err := o.bench(os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func (o *options) bench(out io.Writer) error {
	works := allWorks(o.scale)
	if o.site != "" {
		works = []work{{name: "site", job: heads, start: manual(o.site)}, {name: "site-title", job: titles, start: manual(o.site)}}
	}
	works, err := pick(works, o.works, func(w work) string { return w.name })
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	contestants, err := o.build(dir)
	if err != nil {
		return err
	}
	if contestants, err = pick(contestants, o.only, func(c contestant) string { return c.name }); err != nil {
		return err
	}
	printHead(out)
	var errs []error
	for _, w := range works {
		if err := o.race(out, &stage{dir: dir}, &w, contestants); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", w.name, err))
		}
	}
	return errors.Join(errs...)
}

// pick returns those of all that are named in list, or all if it is empty.
func pick[T any](all []T, list string, nameOf func(T) string) (picked []T, err error) {
	if list == "" {
		return all, nil
	}
	var names []string
	for _, one := range all {
		names = append(names, nameOf(one))
	}
	for name := range strings.SplitSeq(list, ",") {
		i := slices.Index(names, name)
		if i < 0 {
			return nil, fmt.Errorf("%q is none of %s", name, strings.Join(names, ", "))
		}
		picked = append(picked, all[i])
	}
	return picked, nil
}

// race runs the contestants in rounds, so that a change in the machine's
// speed falls on them all. It prints nothing for a work on which they disagree.
func (o *options) race(out io.Writer, s *stage, w *work, contestants []contestant) (err error) {
	defer s.close()
	if w.job.Seeds, err = w.start(s); errors.Is(err, fs.ErrNotExist) && o.works+o.site == "" {
		log.Printf("%s is left out: %v", w.name, err)
		return nil
	} else if err != nil {
		return err
	}
	var results []*result
	for _, c := range contestants {
		asked := o.only != "" && o.works != "" && (!w.job.Polite || c.name == "no-state") // no peer has trawl's limits
		if c.canDo(&w.job) && (asked || !slices.Contains(w.without, strings.TrimPrefix(c.name, earlier))) {
			results = append(results, &result{contestant: c})
		}
	}
	var want []string
	for round := range max(o.runs, 1) {
		for _, r := range results {
			if round > 0 && r.spent >= o.enough.Seconds() {
				continue
			}
			runtime.GC() // now, rather than during the run
			took, rows, err := r.run(s, &w.job)
			if err != nil {
				return fmt.Errorf("%s: %w", r.name, err)
			}
			if r.name == "colly-async" { // its check for visited pages races, so it doubles some
				rows = slices.Compact(rows)
			}
			if want == nil {
				want = rows
			} else if err := contest.Agree(want, rows); err != nil {
				return fmt.Errorf("%s disagrees with %s: %w", r.name, results[0].name, err)
			}
			r.runs, r.spent = append(r.runs, took), r.spent+took.Wall
		}
	}
	printWork(out, w, len(want)-1, results)
	return nil
}
