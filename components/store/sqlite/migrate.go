package sqlite

import (
	"context"
	"strings"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/engine/changes"
	"github.com/trawl/trawl/internal/engine/checks"
	"github.com/trawl/trawl/internal/engine/store"
)

// migrateFormat1 completes a store of format 1, whose new tables exist. Its other
// rows are valid as they are.
//
// Format 1 kept two things in table items, under the negative of a run's number:
// the items that the run carried over, and, with no data, the keys of its pages
// and of those that it carried over. They become notes and a log.
func (d *db) migrateFormat1(ctx context.Context) {
	latest, last := d.loadRuns()
	for _, r := range []*run{last, latest} {
		if r != nil {
			d.setNotes(r.No, store.Sequence(func(yield func([]byte) bool) error {
				return d.eachItem(ctx, -r.No, 0, func(it item) bool { return it.age == 0 || yield(carriedNote(it)) })
			}))
		}
	}
	if last != nil {
		d.rebuildLastLog(ctx, last)
	}
	d.write(`DELETE FROM items WHERE run < 0`)
}

// pageURL returns the URL that a task's key starts with.
func pageURL(key string) string {
	url, _, _ := strings.Cut(key, " ")
	return url
}

func carriedNote(it item) []byte {
	if len(it.data) == 0 {
		return checks.PageNote(pageURL(it.pageKey), it.site, it.age)
	}
	logged := store.Logged{Data: it.data, URL: pageURL(it.pageKey), Site: it.site}
	return checks.ItemNote(&changes.Item{Logged: logged, Age: it.age, Excused: true}, "")
}

// rebuildLastLog makes a log of what is known of the last good run: which pages
// gave its items, and which others it had. Any of them may have led to the rest.
func (d *db) rebuildLastLog(ctx context.Context, last *run) {
	var w store.EntryWriter
	flush := func() {
		d.write(`INSERT INTO last_log VALUES (NULL, ?)`, d.packBlob(w.Data))
		w = store.EntryWriter{}
	}
	add := func(url, site string, items int) {
		w.Add(&store.Entry{Task: store.Task{Key: url, Site: site, Request: components.Request{URL: url}}, Outcome: store.Done, Items: items})
		if len(w.Data) >= maxItemRow {
			flush()
		}
	}
	var page item
	items := 0
	d.fail(d.eachItem(ctx, last.No, 0, func(it item) bool {
		if it.url != page.url && items > 0 {
			add(page.url, page.site, items)
			items = 0
		}
		page = it
		items++
		return true
	}))
	if items > 0 {
		add(page.url, page.site, items)
	}
	d.fail(d.eachItem(ctx, -last.No, 0, func(it item) bool {
		if it.age == 0 {
			add(pageURL(it.pageKey), it.site, 0)
		}
		return true
	}))
	flush()
}
