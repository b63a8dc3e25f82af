package main

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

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
	for _, args := range [][]string{
		{"build", "-C", "..", "-o", bin, "./cmd/trawl"},
		{"build", "-o", bin, "./measure", "./contestants/..."},
	} {
		if out, err := exec.Command("go", args...).CombinedOutput(); err != nil {
			return nil, fmt.Errorf("build the contestants, from the bench directory: %w\n%s", err, out)
		}
	}
	always := func(args ...string) func(*spec.Job) []string { return func(*spec.Job) []string { return args } }
	trawl, colly := filepath.Join(bin, "trawl"), filepath.Join(bin, "colly")
	all := []contestant{
		{"command", func(job *spec.Job) []string { return trawlCommand(trawl, job) }},
		{"no-state", func(job *spec.Job) []string { return append(trawlCommand(trawl, job), "--no-state") }},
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

func trawlCommand(trawl string, job *spec.Job) []string {
	args := []string{trawl, "scrape", "-o", spec.OutputFile, "-f", "url"}
	if job.Crawl {
		args[1] = "crawl"
	}
	if !job.Polite {
		args = append(args, "--delay", "0", "--per-host", strconv.Itoa(spec.Parallel))
	}
	pick := func(s spec.Selector, attr string) string {
		switch {
		case job.XPath && attr != "":
			return s.XPath + "/@" + attr
		case job.XPath:
			return s.XPath
		case attr != "":
			return s.CSS + "::attr(" + attr + ")"
		}
		return s.CSS
	}
	for _, f := range job.Fields {
		if f == title {
			args = append(args, "-f", "title")
		} else {
			args = append(args, "-f", f.Name+":"+f.Type+"="+pick(f.Selector, f.Attr))
		}
	}
	if job.Extra != "" {
		args = append(args, "-f", job.Extra)
	}
	if job.Each.CSS != "" {
		args = append(args, "--each", pick(job.Each, ""), "--follow", pick(job.Follow, ""))
	}
	return append(args, job.Seeds...)
}

// A cost is what one run took: seconds, seconds and megabytes.
type cost struct{ wall, cpu, peak float64 }

// run does the job once in a new directory, so that nothing is left to reuse,
// and returns the rows.
func (c contestant) run(s *stage, job *spec.Job) (took cost, rows []string, err error) {
	dir, err := os.MkdirTemp(s.dir, "run")
	if err != nil {
		return took, nil, err
	}
	defer os.RemoveAll(dir)
	data, _ := json.Marshal(job) // only strings and booleans
	if err := os.WriteFile(filepath.Join(dir, spec.JobFile), data, 0o600); err != nil {
		return took, nil, err
	}
	var said bytes.Buffer
	cmd := exec.Command(filepath.Join(s.dir, "measure"), c.command(job)...)
	cmd.Dir, cmd.Stderr = dir, &said
	cmd.Env = append(os.Environ(), "SSL_CERT_FILE="+s.certFile(), "no_proxy=*", "NO_PROXY=*", "PYTHONDONTWRITEBYTECODE=1")
	out, err := cmd.Output()
	const somePagesFailed = 3 // as those of dead hosts must
	if err != nil && (!job.Polite || cmd.ProcessState.ExitCode() != somePagesFailed) {
		return took, nil, fmt.Errorf("%w\n%s", err, &said)
	}
	if _, err := fmt.Sscan(string(out), &took.wall, &took.cpu, &took.peak); err != nil {
		return took, nil, err
	}
	rows, err = readRows(filepath.Join(dir, spec.OutputFile), 1+len(job.Fields))
	return took, rows, err
}

// readRows returns a CSV file's rows, sorted. White space is left out, since
// trawl folds it and the peers do not. So are rows with nothing but a URL, which
// parser.Struct does not make, and the job's extra field, which follows the first
// columns; but a file that has that field must fill it in most rows.
func readRows(path string, columns int) (rows []string, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	lacking := 0
	for r := csv.NewReader(file); ; {
		cells, err := r.Read()
		if errors.Is(err, io.EOF) {
			if 2*lacking > len(rows) {
				return nil, fmt.Errorf("%d of %d rows lack the extra field", lacking, len(rows))
			}
			slices.Sort(rows)
			return rows, nil
		} else if err != nil {
			return nil, err
		}
		if len(cells) > columns && cells[columns] == "" {
			lacking++
		}
		cells = cells[:columns]
		if strings.Join(cells[1:], "") != "" {
			rows = append(rows, strings.Join(strings.FieldsFunc(strings.Join(cells, "|"), isBlank), ""))
		}
	}
}

func isBlank(r rune) bool { return unicode.IsSpace(r) || r == '\u200b' || r == '\ufeff' }

// agree reports how two sorted lists of rows differ.
func agree(want, got []string) error {
	if slices.Equal(want, got) {
		return nil
	}
	i := 0
	for i < min(len(want), len(got)) && want[i] == got[i] {
		i++
	}
	return fmt.Errorf("%d rows against %d; the first difference is %q against %q",
		len(got), len(want), got[i:min(i+1, len(got))], want[i:min(i+1, len(want))])
}
