package checks

import (
	"encoding/json"
	"iter"

	"github.com/trawl/trawl/components/store/ledger"
	"github.com/trawl/trawl/internal/engine/changes"
	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/record/codec"
	"github.com/trawl/trawl/internal/record/wire"
)

// A run's notes hold what the next run needs beside its log and its items. A
// note starts with its kind, and they are stored in this order. Stored runs hold
// these numbers and encodings.
type noteKind uint8

const (
	noteSummary  noteKind = iota + 1 // a summary, as JSON
	noteHeldSite                     // a site whose items in that run are not to be compared with
	noteSite                         // a site and its best figures
	notePage                         // a URL and its pastPage, if that run could not read it
	noteItem                         // an earlier item that is not known to be gone, and why if it is unknown
)

// A summary is the first note of a run.
type summary struct {
	Version   string
	Limits    map[string]int `json:",omitempty"`
	Unordered bool           `json:",omitempty"`

	// The best figures of the job and its routes. The first good run has none,
	// and no notes on its sites: they follow from its tally and its items.
	Job    *figures            `json:",omitempty"`
	Routes map[string]*figures `json:",omitempty"`

	Findings ledger.Findings
}

func (s *summary) note() []byte {
	data, _ := json.Marshal(s) // only strings, numbers and their containers
	return wire.Text(wire.Int(nil, noteSummary), data)
}

func readSummary(r *wire.Reader) *summary {
	s := new(summary)
	if json.Unmarshal(r.Bytes(), s) != nil {
		r.Fail()
	}
	return s
}

// ItemNote returns the note that carries an item over to the next run. why is
// empty unless the item is to be reported as unknown.
func ItemNote(it *changes.Item, why string) []byte {
	return wire.Text(it.Append(wire.Int(nil, noteItem)), why)
}

// PageNote returns the note on a page that was last read age good runs ago, and
// of which nothing else is known.
func PageNote(url, site string, age int) []byte {
	return pageNote(url, &pastPage{Site: site, Seed: digestOf(site), Age: age, Read: true, Leads: true})
}

func pageNote(url string, past *pastPage) []byte {
	return past.append(wire.Text(wire.Int(nil, notePage), url))
}

// eachNote gives visit the notes, until it returns false.
func eachNote(notes iter.Seq2[[]byte, error], visit func(noteKind, *wire.Reader) bool) error {
	for note, err := range notes {
		if err != nil {
			return err
		}
		r := wire.NewReader(note)
		if more := visit(noteKind(r.Int()), r); !more || r.Err() != nil {
			return r.Err()
		}
	}
	return nil
}

// finalNotes yields the notes of a run that has finished. Those of a reopened run are out of date.
func finalNotes(log *store.Log) iter.Seq2[[]byte, error] {
	if !log.Run.Finished() {
		return store.Nothing[[]byte]
	}
	return log.Notes
}

// summaryIn returns a finished run's summary, which is empty if it has none.
func summaryIn(log *store.Log) (s *summary, err error) {
	s = &summary{}
	err = eachNote(finalNotes(log), func(kind noteKind, r *wire.Reader) bool {
		if kind == noteSummary {
			s = readSummary(r)
		}
		return false
	})
	return s, err
}

// FindingsIn returns what a run's notes say was wrong with it.
func FindingsIn(log *store.Log) (ledger.Findings, error) {
	s, err := summaryIn(log)
	return s.Findings, err
}

// FinalItems yields a run's items as its outputs got them. It reads one at a time.
func FinalItems(log *store.Log) iter.Seq2[ledger.Item, error] {
	return store.Sequence(func(yield func(ledger.Item) bool) error {
		var replacements *store.Replacements
		s, err := summaryIn(log)
		if err == nil && s.Unordered {
			replacements, err = store.FindReplacements(log)
		}
		if err != nil {
			return err
		}
		defer replacements.Close()
		for logged, err := range replacements.Apply(log.Items, 0) {
			if err != nil {
				return err
			}
			record, err := codec.Record(logged.Data)
			if err != nil || !yield(ledger.Item{Record: record, URL: logged.URL, Site: logged.Site}) {
				return err
			}
		}
		return nil
	})
}

// UnknownItems yields the items that a run's notes call unknown.
func UnknownItems(log *store.Log) iter.Seq2[ledger.UnknownItem, error] {
	return store.Sequence(func(yield func(ledger.UnknownItem) bool) error {
		return eachNote(finalNotes(log), func(kind noteKind, r *wire.Reader) bool {
			if kind != noteItem {
				return true
			}
			it, why := changes.ReadItem(r), r.Text()
			if why == "" {
				return true
			}
			record, err := codec.Record(it.Data)
			if err != nil {
				r.Fail()
				return false
			}
			return yield(ledger.UnknownItem{Item: ledger.Item{Record: record, URL: it.URL, Site: it.Site}, Why: why, Runs: it.Age})
		})
	})
}
