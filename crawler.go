// Package trawl gets data out of websites.
//
// A crawler is four small components, defined in package components: one sends
// requests, one parses responses, one processes items and one persists them.
// Package factory wires them into one of the three crawlers here, which supply
// all that lies between: scheduling, politeness, retries, crash safety and a
// [Report].
//
// The crawlers differ only in how many pages they fetch at once and in the
// order of their items. Each has Run, Stream and RunAndSave.
package trawl

import (
	"context"
	"iter"

	"github.com/trawl/trawl/components"
)

// A Crawler is any of the three crawlers. Calls of Run and Stream may overlap, and
// then keep to each host's limits together; those of RunAndSave may not.
type Crawler[U any] interface {
	// Run crawls from seeds and returns the items, without using the persister.
	// Beside an error it returns what it got, and the Report is never nil.
	Run(ctx context.Context, seeds components.Seeds) ([]U, *Report, error)

	// Stream crawls from seeds and yields each item as it is ready, without using
	// the persister. After a [*PageError] the crawl goes on; any other error is the
	// last. A slow loop slows the fetching, and leaving the loop stops the crawl.
	Stream(ctx context.Context, seeds components.Seeds) iter.Seq2[U, error]

	// RunAndSave crawls from seeds and hands the items to the persister, keeping
	// none. With [Options.Store] it resumes an unfinished run. The Report is never
	// nil.
	RunAndSave(ctx context.Context, seeds components.Seeds) (*Report, error)
}

// A SimpleCrawler fetches one page at a time. Its items come in the order that
// their pages were visited, which is the same on every run.
type SimpleCrawler[U any] struct{ Crawler[U] }

// A PoolCrawler fetches many pages at once. Its items come as their pages finish.
type PoolCrawler[U any] struct{ Crawler[U] }

// An ExecutorCrawler fetches many seeds at once, within a window of eight times
// the concurrency, and its items come in the order of the seeds. The links of a
// seed are followed once the seeds before it are complete.
type ExecutorCrawler[U any] struct{ Crawler[U] }
