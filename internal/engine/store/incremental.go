package store

import (
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/record/codec"
	"github.com/trawl/trawl/internal/record/value"
)

// CarriedMarks returns the bits for which a mark outlasts its run, if the next
// run is incremental. In that run the mark is then MarkEarlier and nothing else.
func CarriedMarks(runWasGood bool) Mark {
	if runWasGood {
		return MarkEarlier | markGot
	}
	return MarkEarlier
}

// hashDetail returns the Hash that stands for a detail page in every run,
// whatever the request's payload. Other pages have none.
func hashDetail(t *Task) (h Hash, isDetail bool) {
	if !t.Request.Detail || t.Request.Method != http.MethodGet {
		return h, false
	}
	url, _, _ := strings.Cut(t.Key, " ")
	return hash('d', url), true
}

// identities returns the hashes by which a later run knows an item: those of
// its keys or, if it has none, of all its fields.
func (j *Job) identities(item Item) []Hash {
	if len(item.Keys) == 0 {
		return []Hash{hash('v', values(item, j.FetchTimes))}
	}
	all := make([]Hash, len(item.Keys))
	for i, key := range item.Keys {
		all[i] = hashItemKey(key)
	}
	return all
}

// incrementalHashes returns the hashes that an incremental run needs beside the usual.
func (j *Job) incrementalHashes(batch *Batch) (all []Hash) {
	addDetails := func(tasks ...*Task) {
		for _, t := range tasks {
			if h, ok := hashDetail(t); ok {
				all = append(all, h)
			}
		}
	}
	addDetails(batch.Seeds...)
	for _, r := range batch.Results {
		addDetails(r.Task)
		addDetails(r.Next...)
		for _, item := range r.Items {
			all = append(all, j.identities(item)...)
		}
	}
	return all
}

func (d *deduper) gotEarlier(h Hash) bool { return d.marks.Mark(h)&MarkEarlier != 0 }

func (d *deduper) markGot(h Hash) { d.marks.SetMark(h, d.marks.Mark(h)|markGot) }

// skipIfKnown skips a detail page that an earlier run has read.
func (d *deduper) skipIfKnown(t *Task) {
	if h, ok := hashDetail(t); ok && t.Skip == "" && d.gotEarlier(h) {
		t.Skip = crawl.SkipKnown
	}
}

// markKept marks what was kept of a page, for later runs. A detail page on
// which something was lost, or whose item is completed on further pages, is left for them to read again.
func (d *deduper) markKept(r Recorded) {
	for _, item := range r.Items {
		for _, h := range d.job.identities(item) {
			d.markGot(h)
		}
	}
	if h, ok := hashDetail(r.Result.Task); ok && len(r.Result.Faults) == 0 && r.OverLimit == 0 && !leadsOn(r.Result) {
		d.markGot(h)
	}
}

// leadsOn reports whether a page has links that its parser took for a next step.
func leadsOn(r *Result) bool {
	return slices.ContainsFunc(r.Next, func(link *Task) bool { return len(link.Request.Payload) > 0 || link.Request.Label != "" })
}

// values spells the fields of an item that are filled and say nothing of the
// fetch, so that a new optional field or a new night makes no other item of it.
func values(item Item, fetchTimes []string) string {
	record, err := codec.Record(item.Data)
	if err != nil {
		return string(item.Data)
	}
	var text []byte
	for _, f := range record {
		if f.Value != nil && f.Value != "" && !slices.Contains(fetchTimes, f.Name) {
			text = value.AppendJSON(strconv.AppendQuote(text, f.Name), f.Value, false)
		}
	}
	return string(text)
}
