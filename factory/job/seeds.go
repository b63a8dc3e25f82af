package job

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/archive"
	"github.com/trawl/trawl/components/local"
	"github.com/trawl/trawl/components/seeds"
	"github.com/trawl/trawl/components/seeds/workbook"
	"github.com/trawl/trawl/internal/record/convert"
)

// seeds returns the job's seeds, having read just enough of them to refuse a bad
// URL or an unclear file.
func (j *Job) seeds() (components.Seeds, error) {
	all, badURLs := j.urls()
	if all == nil {
		return nil, badURLs
	}
	all, badSitemaps := j.fromSitemaps(all)
	all, badBody := j.sent(all)
	return j.numbered(all), errors.Join(badURLs, badSitemaps, badBody)
}

func (j *Job) urls() (components.Seeds, error) {
	s := &j.Sources
	switch {
	case len(s.URLs) == 0 && s.Input == "":
		return nil, errors.New("no URLs: give some, or a file of them with Job.Input")
	case (s.Input == "" || s.inputIsLocal() || s.ReadsArchive()) && (s.Column != "" || len(s.Keep) > 0):
		return nil, errors.New("Job.Column and Job.Keep need an input, given with Job.Input")
	case s.Sheet != "" && !s.inputIsWorkbook():
		return nil, errors.New("Job.Sheet needs an .xlsx file, given with Job.Input")
	case s.ReadsArchive() && s.streamed():
		return nil, fmt.Errorf("archive %s is not a regular file", s.Input)
	case s.ReadsArchive() && len(s.URLs) == 0:
		all := j.archivedSeeds()
		return all, firstError(all)
	}
	var all []components.Seeds
	var errs []error
	for _, typed := range s.URLs {
		if _, err := os.Stat(typed); err == nil && archive.IsArchive(typed) {
			return nil, fmt.Errorf("%s is an archive, not a URL; give it with Job.Input", typed)
		}
		source := seeds.Glob(typed)
		if path := j.localPath(typed); path != "" {
			source = local.Seeds(path)
		}
		all, errs = append(all, source), append(errs, firstError(source))
	}
	if s.Input != "" && !s.ReadsArchive() {
		all = append(all, s.input())
		if !s.streamed() {
			errs = append(errs, firstError(s.input()))
		}
	}
	return seeds.Concat(all...), errors.Join(errs...)
}

func (s *Sources) input() components.Seeds {
	path, opts := string(s.Input), seeds.FileOptions{Column: s.Column, Keep: s.Keep}
	switch {
	case s.inputIsLocal():
		return local.Seeds(path)
	case s.inputIsWorkbook():
		return workbook.File(path, &workbook.Options{Sheet: s.Sheet, FileOptions: opts})
	}
	return seeds.File(path, &opts)
}

func (s *Sources) inputIsWorkbook() bool {
	return slices.Contains([]string{".xlsx", ".xlsm"}, strings.ToLower(filepath.Ext(string(s.Input))))
}

func (s *Sources) fromSitemaps(all components.Seeds) (components.Seeds, error) {
	if !s.Sitemap && s.SitemapMatch == "" && s.SitemapSince == "" {
		return all, nil
	}
	var opts seeds.SitemapOptions
	var badMatch, badDay error
	if opts.Match, badMatch = regexp.Compile(s.SitemapMatch); badMatch != nil {
		badMatch = fmt.Errorf("sitemap-match: %w", badMatch)
	}
	if s.SitemapSince != "" {
		if opts.Since, badDay = convert.Time(s.SitemapSince, convert.Format{}); badDay != nil {
			badDay = fmt.Errorf("sitemap-since: %q is not a day, such as 2025-01-31", s.SitemapSince)
		}
	}
	return seeds.Sitemaps(all, &opts), errors.Join(badMatch, badDay)
}

// eachRow keys each seed by its kept columns, so that a URL in several rows gives
// items for each of them.
func eachRow(source components.Seeds) components.Seeds {
	return edited(source, func(req *components.Request) { req.Key = fmt.Sprintf("%q", req.Vars) })
}

func edited(source components.Seeds, edit func(*components.Request)) components.Seeds {
	return func(ctx context.Context) iter.Seq2[*components.Request, error] {
		return func(yield func(*components.Request, error) bool) {
			for req, err := range source(ctx) {
				if err == nil {
					edit(req)
				}
				if !yield(req, err) {
					return
				}
			}
		}
	}
}

// firstSeed reads up to a source's first request, or to an error that is not of one line alone.
func firstSeed(source components.Seeds) (*components.Request, error) {
	for req, err := range source(context.Background()) {
		if _, oneLine := errors.AsType[*components.SeedError](err); !oneLine {
			return req, err
		}
	}
	return nil, nil
}

func firstError(source components.Seeds) error {
	_, err := firstSeed(source)
	return err
}

// streamed reports whether the input can be read only once.
func (s *Sources) streamed() bool {
	info, err := os.Stat(string(s.Input))
	return s.Input == "-" || err == nil && !info.Mode().IsRegular() && !info.IsDir()
}
