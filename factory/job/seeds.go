package job

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"regexp"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/seeds"
	"github.com/trawl/trawl/internal/record/convert"
)

// seeds returns the job's seeds, having read just enough of them to refuse a bad
// URL or an unclear file.
func (s *Sources) seeds() (components.Seeds, error) {
	switch {
	case len(s.URLs) == 0 && s.Input == "":
		return nil, errors.New("no URLs: give some, or a file of them with Job.Input")
	case s.Input == "" && (s.Column != "" || len(s.Keep) > 0):
		return nil, errors.New("Job.Column and Job.Keep need an input, given with Job.Input")
	}
	all := seeds.Glob(s.URLs...)
	err := firstError(all)
	if s.Input != "" {
		file := seeds.File(string(s.Input), &seeds.FileOptions{Column: s.Column, Keep: s.Keep})
		all = seeds.Concat(all, file)
		if !s.streamed() {
			err = errors.Join(err, firstError(file))
		}
	}
	if !s.Sitemap && s.SitemapMatch == "" && s.SitemapSince == "" {
		return all, err
	}

	var opts seeds.SitemapOptions
	var bad error
	if opts.Match, bad = regexp.Compile(s.SitemapMatch); bad != nil {
		err = errors.Join(err, fmt.Errorf("sitemap-match: %w", bad))
	}
	if s.SitemapSince != "" {
		if opts.Since, bad = convert.Time(s.SitemapSince, convert.Format{}); bad != nil {
			err = errors.Join(err, fmt.Errorf("sitemap-since: %q is not a day, such as 2025-01-31", s.SitemapSince))
		}
	}
	return seeds.Sitemaps(all, &opts), err
}

// eachRow keys each seed by its kept columns, so that a URL in several rows gives
// items for each of them.
func eachRow(source components.Seeds) components.Seeds {
	return func(ctx context.Context) iter.Seq2[*components.Request, error] {
		return func(yield func(*components.Request, error) bool) {
			for req, err := range source(ctx) {
				if err == nil {
					req.Key = fmt.Sprintf("%q", req.Vars)
				}
				if !yield(req, err) {
					return
				}
			}
		}
	}
}

func firstError(source components.Seeds) error {
	for _, err := range source(context.Background()) {
		if _, oneLine := errors.AsType[*components.SeedError](err); !oneLine {
			return err
		}
	}
	return nil
}

// streamed reports whether the input can be read only once.
func (s *Sources) streamed() bool {
	info, err := os.Stat(string(s.Input))
	return s.Input == "-" || err == nil && !info.Mode().IsRegular() && !info.IsDir()
}
