package checks

import (
	"cmp"
	"iter"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/components/store/ledger"
	"github.com/trawl/trawl/internal/engine/changes"
	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/extsort"
	"github.com/trawl/trawl/internal/record/codec"
	"github.com/trawl/trawl/internal/record/wire"
)

// A comparison judges a run against the last good one.
type comparison struct {
	config        *Config
	current, last *store.Log // last is nil if no run has been good

	lastSummary      *summary // empty if that run left none
	lastHeld         map[string]bool
	lastReplacements *store.Replacements
	carried          int // items that the last run carried over

	pages   pageTable
	gaps    *gaps
	sites   siteTable
	matcher *changes.Matcher // nil if items have no key

	earlier int64            // items that the run was expected to see
	losses  map[string]*loss // by site
	unknown unknownItems
	held    map[string]bool // sites whose items in this run are not trusted

	gone  extsort.Sorter // items, in the order of their keys
	notes extsort.Sorter // for the next run, by kind
}

func newComparison(config *Config, current, last *store.Log) *comparison {
	c := &comparison{
		config: config, current: current, last: last, lastSummary: &summary{},
		lastHeld: map[string]bool{}, losses: map[string]*loss{}, held: map[string]bool{},
	}
	c.gaps = newGaps(c.isUsualSkip)
	if config.ListChanges || len(config.Key) > 0 && last != nil {
		c.matcher = changes.NewMatcher(config.Key, config.FetchTimes)
	}
	return c
}

func (c *comparison) close() {
	c.lastReplacements.Close()
	for _, sorter := range c.sorters() {
		sorter.Close()
	}
	if c.matcher != nil {
		c.matcher.Close()
	}
}

func (c *comparison) sorters() []*extsort.Sorter {
	return []*extsort.Sorter{&c.pages.sorted, &c.sites.sorted, &c.gone, &c.notes}
}

// judge fills in the verdict, and the summary that the next run gets.
func (c *comparison) judge(v *Verdict, next *summary) (err error) {
	if c.config.Unordered {
		if v.Replacements, err = store.FindReplacements(c.current); err != nil {
			return err
		}
	}
	if err := c.loadItems(v.Replacements); err != nil {
		return err
	}
	if c.last != nil {
		for _, step := range []func() error{c.loadNotes, c.loadPages, c.loadEarlierItems} {
			if err := step(); err != nil {
				return err
			}
		}
		c.decideFates()
	}
	c.decide(v, next)
	next.Findings = ledger.Findings{FailedChecks: v.FailedChecks, Doubts: v.Doubts, Unknown: int64(v.Unknown)}
	return c.carryHeldSites()
}

// isUsualSkip reports whether the last good run had the rule behind a skip too
// or, for a limit, one that was no higher.
func (c *comparison) isUsualSkip(reason string) bool {
	switch reason {
	case crawl.SkipTrap, crawl.SkipCopy, crawl.SkipNoIndex: // which pages these hit varies from run to run
		return true
	}
	limit, isSet := c.config.Limits[reason]
	if c.lastSummary.Version == "" { // a store of format 1 kept no limits
		return isSet && c.last.Run.Tally.Skipped[reason] > 0
	}
	before, wasSet := c.lastSummary.Limits[reason]
	return isSet && wasSet && limit >= before
}

// loadNotes reads the last good run's notes, apart from its items.
func (c *comparison) loadNotes() (err error) {
	err = eachNote(c.last.Notes, func(kind noteKind, r *wire.Reader) bool {
		switch kind {
		case noteSummary:
			c.lastSummary = readSummary(r)
		case noteHeldSite:
			c.lastHeld[r.Text()] = true
		case noteSite:
			c.sites.add(recentBest, r.Text(), readFigures(r))
		case notePage:
			c.pages.addCarried(r.Text(), readPastPage(r))
		case noteItem:
			c.carried++
		}
		return true
	})
	if err == nil && c.lastSummary.Unordered {
		c.lastReplacements, err = store.FindReplacements(c.last)
	}
	return err
}

// loadPages reads both logs, and finds the gaps.
func (c *comparison) loadPages() error {
	for e, err := range c.last.Entries {
		if err != nil {
			return err
		}
		c.pages.addPast(e)
		c.gaps.notePast(e)
	}
	c.pages.lastSeed = ""
	for e, err := range c.current.Entries {
		if err != nil {
			return err
		}
		c.pages.addPresent(e)
		c.gaps.noteSkippedSeed(e)
	}
	if err := c.gaps.addUnreadSites(c.current.Entries); err != nil {
		return err
	}
	for p := range c.pages.all() {
		c.gaps.add(p)
	}
	return nil
}

// loadItems reads this run's items, unless there is nothing to compare them with.
func (c *comparison) loadItems(replacements *store.Replacements) error {
	if c.last == nil && c.matcher == nil {
		return nil
	}
	for logged, err := range replacements.Apply(c.current.Items, 0) {
		if err != nil {
			return err
		}
		fields, err := codec.Record(logged.Data)
		if err != nil {
			return err
		}
		c.sites.count(thisRun, logged.Site, logged.URL, fields)
		if c.matcher != nil {
			c.matcher.Add(changes.Item{Logged: logged, Age: changes.Current}, fields)
		}
	}
	if c.matcher == nil || c.current.Run.Tally.Items == 0 {
		return nil
	}
	err := c.matcher.CheckKey()
	if err != nil && !c.config.ListChanges { // the items are then known by their pages
		c.matcher.Close()
		c.matcher, err = nil, nil
	}
	return err
}

// earlierItems yields the last good run's items, and those that it carried over.
func (c *comparison) earlierItems() iter.Seq2[changes.Item, error] {
	return store.Sequence(func(yield func(changes.Item) bool) error {
		for logged, err := range c.lastReplacements.Apply(c.last.Items, 0) {
			if err != nil || !c.lastHeld[logged.Site] && !yield(changes.Item{Logged: logged}) {
				return err
			}
		}
		if c.carried == 0 {
			return nil
		}
		return eachNote(c.last.Notes, func(kind noteKind, r *wire.Reader) bool {
			return kind != noteItem || yield(changes.ReadItem(r))
		})
	})
}

// loadEarlierItems files each earlier item that this run lacks under its page.
// Items without a key are known only by their pages, so all of those are filed.
func (c *comparison) loadEarlierItems() error {
	needsFigures := c.lastSummary.Job == nil
	sites := map[string]bool{} // of those that missed seeds
	for it, err := range c.earlierItems() {
		if err != nil {
			return err
		}
		if !it.Excused {
			c.earlier++
		}
		if c.gaps.missedSeeds[it.Site] != nil {
			sites[it.Site] = true
		}
		if c.matcher == nil && (c.gaps.anyChange || it.Age > 0) {
			c.pages.addItem(&it, 0)
		}
		if c.matcher == nil && !needsFigures {
			continue
		}
		fields, err := codec.Record(it.Data)
		if err != nil {
			return err
		}
		if needsFigures && it.Age == 0 {
			c.sites.count(lastRun, it.Site, it.URL, fields)
		}
		if c.matcher != nil {
			c.matcher.Add(it, fields)
		}
	}
	c.gaps.placeMissedSeeds(func(host string) bool { return sites[host] })
	if c.matcher == nil {
		return nil
	}
	var place int64
	for pair, err := range c.matcher.Pairs() {
		if err != nil {
			return err
		}
		if pair.New == nil {
			c.pages.addItem(pair.Old, place)
			c.gaps.anyChange = true
			place++
		}
	}
	return nil
}

// nextNotes yields the notes that the run leaves, and then any error of the temporary files.
func (c *comparison) nextNotes(next *summary) iter.Seq2[[]byte, error] {
	return store.Sequence(func(yield func([]byte) bool) error {
		yield(next.note())
		for key, note := range c.notes.All() {
			// The key of a note on an item that is carried over goes on with its site.
			if len(key) > 1 && c.held[string(key[1:])] {
				continue
			}
			yield(note)
		}
		var errs []error
		for _, sorter := range c.sorters() {
			errs = append(errs, sorter.Err())
		}
		return cmp.Or(errs...)
	})
}

func (c *comparison) addNote(kind noteKind, note []byte) { c.notes.Add([]byte{byte(kind)}, note) }

// listChanges leaves out the sites that are held, whose outputs are as they were.
func (c *comparison) listChanges(yield func(components.Record) bool) error {
	for pair, err := range c.matcher.Pairs() {
		if err != nil {
			return err
		}
		if pair.New == nil || c.held[pair.New.Site] {
			continue
		}
		record, err := c.matcher.Describe(pair)
		if err != nil || record != nil && !yield(record) {
			return err
		}
	}
	var failure error
	err := c.listGone(func(old store.Logged) bool {
		var record components.Record
		record, failure = c.matcher.Describe(changes.Pair{Old: &changes.Item{Logged: old}})
		return failure == nil && yield(record)
	})
	return cmp.Or(failure, err)
}

func (c *comparison) listGone(yield func(store.Logged) bool) error {
	for _, value := range c.gone.All() {
		if it := changes.ReadItem(wire.NewReader(value)); !c.held[it.Site] && !yield(it.Logged) {
			break
		}
	}
	return c.gone.Err()
}
