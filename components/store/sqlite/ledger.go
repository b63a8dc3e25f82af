package sqlite

import (
	"context"
	"iter"
	"time"

	"github.com/trawl/trawl/components/store/ledger"
	"github.com/trawl/trawl/internal/engine/checks"
	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/record/wire"
)

type (
	// Site is [ledger.Site], which the ledgers of all stores share.
	Site = ledger.Site
	// Period is [ledger.Period].
	Period = ledger.Period
	// Step is [ledger.Step].
	Step = ledger.Step
)

// A Ledger reads what a store knows of its latest run, finished or not. It
// changes nothing, and is for one goroutine at a time. Each iterator ends at
// its first error.
type Ledger struct {
	db        *db
	run, last *run
}

// OpenLedger opens the store at path. It fails if there is no such file, with
// an error that wraps [io/fs.ErrNotExist], and while a crawl is using it. Until
// the ledger is closed, no crawl can.
func OpenLedger(path string) (*Ledger, error) {
	l := &Ledger{db: openToRead(path)}
	l.run, l.last = l.db.loadRuns()
	if l.run == nil {
		l.db.fail(errNoRun)
	}
	if err := l.db.err; err != nil {
		l.db.close()
		return nil, err
	}
	return l, nil
}

// Close gives up the file.
func (l *Ledger) Close() error { return l.db.close() }

// Items yields the run's items in the order they were committed.
func (l *Ledger) Items(ctx context.Context) iter.Seq2[ledger.Item, error] {
	return checks.FinalItems(l.log(ctx))
}

// Findings says what the checks found wrong with the run, if it has finished.
func (l *Ledger) Findings(ctx context.Context) (ledger.Findings, error) {
	return checks.FindingsIn(l.log(ctx))
}

// UnknownItems yields the items of earlier runs that the run, if it has
// finished, neither saw nor found to be gone.
func (l *Ledger) UnknownItems(ctx context.Context) iter.Seq2[ledger.UnknownItem, error] {
	return checks.UnknownItems(l.log(ctx))
}

func (l *Ledger) log(ctx context.Context) *store.Log {
	log := l.db.log(ctx, l.run, nextLog)
	if l.db.identify() == 1 { // which has no table for them
		log.Notes = store.Nothing[[]byte]
	}
	return log
}

// Failures yields all the run's failures, in the order they were committed.
func (l *Ledger) Failures(ctx context.Context) iter.Seq2[ledger.Failure, error] {
	return store.Failures(l.db.entries(ctx, nextFaultyLog))
}

// BrokenLinks yields all the run's broken links, in the order they were committed.
func (l *Ledger) BrokenLinks(ctx context.Context) iter.Seq2[ledger.BrokenLink, error] {
	return store.BrokenLinks(l.db.entries(ctx, nextLog))
}

func countEntry(s *Site, e *store.Entry) {
	s.Items += int64(e.Items)
	switch e.Outcome {
	case store.Done:
		s.Done++
	case store.Skipped:
		s.Skipped++
	case store.Broken:
		s.Broken++
	case store.Failed:
		s.Failed++
	}
}

// Sites yields the run's sites, the one with the most pages fetched first.
func (l *Ledger) Sites(ctx context.Context) iter.Seq2[Site, error] {
	return store.Sequence(func(yield func(Site) bool) error {
		l.db.begin()
		l.db.script(`CREATE TEMP TABLE IF NOT EXISTS counts (name TEXT, done INT, skipped INT, broken INT, failed INT, items INT);
			DELETE FROM counts`)
		if err := l.db.walk(ctx, nextLog, nil, 0, l.countSites); err != nil {
			return err
		}
		var s Site
		rows := l.db.query(`SELECT name, sum(done), sum(skipped), sum(broken), sum(failed), sum(items) FROM counts
			GROUP BY name ORDER BY sum(done + broken + failed) DESC, name`)
		for range rows.into(&s.Name, &s.Done, &s.Skipped, &s.Broken, &s.Failed, &s.Items) {
			if !yield(s) {
				break
			}
		}
		return l.db.err
	})
}

func (l *Ledger) countSites(_ int64, r *wire.Reader) bool {
	sites := map[string]*Site{}
	for e := range store.ReadEntries(r) {
		if sites[e.Task.Site] == nil {
			sites[e.Task.Site] = &Site{}
		}
		countEntry(sites[e.Task.Site], e)
	}
	var args []any
	for name, s := range sites {
		args = append(args, name, s.Done, s.Skipped, s.Broken, s.Failed, s.Items)
	}
	l.db.writeRows(`INSERT OR FAIL INTO counts VALUES %s`, `(?,?,?,?,?,?)`, args)
	return true
}

// Throughput cuts the run, from its beginning to its last page, into at most n
// periods of equal length.
func (l *Ledger) Throughput(ctx context.Context, n int) ([]Period, error) {
	var first, last int64
	if n <= 0 || !l.db.query(`SELECT min(at), max(at) FROM log HAVING count(*) > 0`).first(&first, &last) {
		return nil, l.db.err
	}
	first = min(first, l.run.Began.UnixMilli())
	width := (last-first)/int64(n) + 1
	periods := make([]Period, (last-first)/width+1)
	for i := range periods {
		periods[i] = Period{Start: time.UnixMilli(first + int64(i)*width), Seconds: float64(width) / 1000}
	}
	var at, pages, faulty, items, bytes int64
	for range l.db.query(`SELECT at, pages, faults, items, bytes FROM log`).into(&at, &pages, &faulty, &items, &bytes) {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		p := &periods[(at-first)/width]
		p.Pages += pages
		p.Faulty += faulty
		p.Items += items
		p.Bytes += bytes
	}
	return periods, l.db.err
}

// Trace tells what became of a URL, which may lack a scheme: the steps of the
// requests for it, and then those of the redirects that followed, 100 at most.
// There are none if the run never met it.
func (l *Ledger) Trace(ctx context.Context, url string) ([]Step, error) {
	return store.Trace(url, l.db.entries(ctx, nextLog), l.db.queued(ctx))
}
