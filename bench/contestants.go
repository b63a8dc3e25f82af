package main

import (
	"path/filepath"

	"github.com/trawl/trawl/bench/contest"
	"github.com/trawl/trawl/bench/spec"
)

// A contestant is a program that does jobs.
type contestant struct {
	name    string
	command func(*spec.Job) []string
}

// contentPeer takes part only where the main content is read.
const contentPeer = "colly-content"

// earlier starts the names of the contestants that are built from another checkout.
const earlier = "earlier-"

// build compiles the contestants into bin. Scrapy and an earlier trawl take part if o has their paths.
func (o *options) build(bin string) ([]contestant, error) {
	if err := contest.Build(bin, "./contestants/..."); err != nil {
		return nil, err
	}
	all := trawls("", bin)
	if o.earlier != "" {
		earlierBin := filepath.Join(bin, "earlier") + string(filepath.Separator)
		if err := contest.BuildFrom(o.earlier, earlierBin, "./contestants/library"); err != nil {
			return nil, err
		}
		all = append(all, trawls(earlier, earlierBin)...)
	}
	all = append(all, []contestant{
		{"library-gogc", always("env", "GOGC=400", filepath.Join(bin, "library"))},
		{"colly-async", always(filepath.Join(bin, "colly"))},
		{"colly-queue", always(filepath.Join(bin, "colly"), "queue")},
		{contentPeer, always(filepath.Join(bin, contentPeer))},
		{"bare", always(filepath.Join(bin, "bare"))},
	}...)
	spider, err := filepath.Abs("contestants/spider.py")
	if o.scrapy != "" {
		all = append(all, contestant{"scrapy", always(o.scrapy, "runspider", spider)})
	}
	return all, err
}

// trawls returns the contestants that the trawl in bin makes.
func trawls(prefix, bin string) []contestant {
	return []contestant{
		{prefix + "command", func(job *spec.Job) []string { return contest.TrawlCommand(bin, job) }},
		{prefix + "no-state", func(job *spec.Job) []string { return append(contest.TrawlCommand(bin, job), "--no-state") }},
		{prefix + "library", always(filepath.Join(bin, "library"))},
	}
}

func always(args ...string) func(*spec.Job) []string {
	return func(*spec.Job) []string { return args }
}

// canDo reports whether c has a way to do the job.
func (c contestant) canDo(job *spec.Job) bool {
	switch c.name {
	case contentPeer:
		return job.Extra == "text" || job.Extra == "markdown"
	case earlier + "library":
		return job.Extra == "" // its program may not know the field
	}
	return true
}

// run does the job once, and returns the rows.
func (c contestant) run(s *stage, job *spec.Job) (contest.Cost, []string, error) {
	return contest.Run(s.dir, job, c.command(job), "SSL_CERT_FILE="+s.certFile(), "PYTHONDONTWRITEBYTECODE=1")
}
