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

// build compiles the contestants into bin. Scrapy takes part if its path is given.
func build(bin, scrapy string) ([]contestant, error) {
	if err := contest.Build(bin, "./contestants/..."); err != nil {
		return nil, err
	}
	always := func(args ...string) func(*spec.Job) []string { return func(*spec.Job) []string { return args } }
	colly := filepath.Join(bin, "colly")
	all := []contestant{
		{"command", func(job *spec.Job) []string { return contest.TrawlCommand(bin, job) }},
		{"no-state", func(job *spec.Job) []string { return append(contest.TrawlCommand(bin, job), "--no-state") }},
		{"library", always(filepath.Join(bin, "library"))},
		{"library-gogc", always("env", "GOGC=400", filepath.Join(bin, "library"))},
		{"colly-async", always(colly)},
		{"colly-queue", always(colly, "queue")},
		{contentPeer, always(filepath.Join(bin, contentPeer))},
		{"bare", always(filepath.Join(bin, "bare"))},
	}
	spider, err := filepath.Abs("contestants/spider.py")
	if scrapy != "" {
		all = append(all, contestant{"scrapy", always(scrapy, "runspider", spider)})
	}
	return all, err
}

// run does the job once, and returns the rows.
func (c contestant) run(s *stage, job *spec.Job) (contest.Cost, []string, error) {
	return contest.Run(s.dir, job, c.command(job), "SSL_CERT_FILE="+s.certFile(), "PYTHONDONTWRITEBYTECODE=1")
}
