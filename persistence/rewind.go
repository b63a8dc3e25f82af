package persistence

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
)

// CanRewind reports whether the output is open, and is files rather than a stream.
func (o *Output[U]) CanRewind() bool {
	switch o.sink.(type) {
	case *fileSink, *splitSink:
		return true
	}
	return false
}

// Rewind forgets the run's items so far.
func (o *Output[U]) Rewind(ctx context.Context) error {
	if err := o.ready(ctx); err != nil {
		return err
	}
	err := o.sink.release()
	o.sink = nil
	if err != nil {
		return o.wrap(err)
	}
	return o.Open(ctx)
}

// BySite reports whether the output is open, and has files of its own for each site.
func (o *Output[U]) BySite() bool {
	s, ok := o.sink.(*splitSink)
	return ok && s.has("site") && !s.archive
}

// Gone takes note of the files that hold items which are gone. Commit warns of
// those that it does not replace; it removes none.
func (o *Output[U]) Gone(ctx context.Context, items []components.Record) error {
	const maxGone = 100_000
	s, ok := o.sink.(*splitSink)
	origins := crawl.Origins(ctx)
	if !ok || s.archive || s.has("batch") || len(origins) != len(items) {
		return nil
	}
	for i, item := range items {
		stem, _, err := s.render(ctx, entry{fields: item, origin: origins[i]})
		if err == nil && len(s.gone) < maxGone {
			s.gone[stem+s.ext] = true
		}
	}
	return nil
}

// warnOfGone names the earlier files of items that are gone, unless the staged tree replaces them.
func (s *splitSink) warnOfGone(ctx context.Context) {
	const named = 10
	exists := func(path string) bool {
		_, err := os.Lstat(path)
		return err == nil
	}
	var stale []string
	for _, name := range slices.Sorted(maps.Keys(s.gone)) {
		if old := filepath.Join(s.root, name); exists(old) && !exists(filepath.Join(s.tree, name)) {
			stale = append(stale, old)
		}
	}
	if more := len(stale) - named; more > 0 {
		stale = append(stale[:named], fmt.Sprintf("and %d more", more))
	}
	if len(stale) > 0 {
		crawl.Warn(ctx, "these files are from an earlier run, and what they hold is gone from the site: "+strings.Join(stale, ", "))
	}
}
