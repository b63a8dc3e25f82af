package componenttest

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/trawl/trawl/components"
)

func (t persisterTest) batches() {
	r, next := t.open(t.New()), 0
	for _, size := range []int{1, 0, 1, 2, 1200, 1, 7} {
		r.persist(numberedItems(next, next+size))
		next += size
	}
	r.commit()
	t.expect(numberedItems(0, next))
}

func (t persisterTest) empty() {
	t.open(t.New()).commit()
	t.expect(nil)
}

func (t persisterTest) text() {
	var items []components.Record
	for _, s := range []string{
		"Crème 茶 🙂", "a, \"b\"\nc;\td", " padded ", "00731", "12345678901234567890", "1e5", "true", "null",
		`<b>&amp;</b> ]]>`, `'); DROP TABLE items; --`, `back\slash %s $1 ?`, "_x0041_", strings.Repeat("long ", 4000), "",
	} {
		items = append(items, components.Record{{Name: "id", Value: "x"}, {Name: `the "text", é <?>`, Value: s}})
	}
	t.open(t.New()).persist(items).commit()
	t.expect(items)
}

func (t persisterTest) values() {
	cases := []struct {
		components.Field
		forms []string // the texts that may stand for it
	}{
		{components.Field{Name: "int", Value: int64(-42), Kind: components.Int}, []string{"-42"}},
		{components.Field{Name: "big", Value: int64(9007199254740993), Kind: components.Int}, []string{"9007199254740993"}},
		{components.Field{Name: "float", Value: -4.5, Kind: components.Float}, []string{"-4.5"}},
		{components.Field{Name: "bool", Value: true, Kind: components.Bool}, []string{"true", "TRUE", "t", "1"}},
		{components.Field{Name: "none", Kind: components.Int}, []string{""}},
		{components.Field{Name: "day", Value: time.Date(2024, 2, 29, 0, 0, 0, 0, time.UTC), Kind: components.Date}, []string{"2024-02-29", "2024-02-29T00:00:00Z"}},
		{components.Field{Name: "time", Value: time.Date(2024, 2, 29, 13, 4, 5, 0, time.UTC), Kind: components.Time}, []string{"2024-02-29T13:04:05Z", "2024-02-29 13:04:05"}},
		{components.Field{Name: "list", Value: []any{"a", int64(1)}, Kind: components.JSON}, []string{`["a",1]`, `["a", 1]`}},
		{components.Field{Name: "object", Value: json.RawMessage(`{"a":1}`), Kind: components.JSON}, []string{`{"a":1}`, `{"a": 1}`}},
	}
	var item components.Record
	for _, c := range cases {
		item = append(item, c.Field)
	}
	t.open(t.New()).persist([]components.Record{item}).commit()
	got := t.read()
	if len(got) != 1 {
		t.Fatalf("the destination holds %d items, want 1", len(got))
	}
	for _, c := range cases {
		if !slices.Contains(c.forms, got[0][c.Name]) {
			t.Errorf("field %s is %q, want one of %q", c.Name, got[0][c.Name], c.forms)
		}
	}
}

func (t persisterTest) lateFields() {
	items := []components.Record{
		{{Name: "name", Value: "a"}, {Name: "note"}},
		{{Name: "name", Value: "b"}, {Name: "price", Value: "dear"}},
		{{Name: "note", Value: "new"}, {Name: "name", Value: "c"}},
		{{Name: "name"}},
		{{Name: "price", Value: "cheap"}},
	}
	r := t.open(t.New())
	for item := range slices.Chunk(items, 1) {
		r.persist(item)
	}
	r.commit()
	t.expect(items)
}

// reopen allows a second run either to replace the first or to follow it.
func (t persisterTest) reopen() {
	p := t.New()
	t.open(p).persist(numberedItems(0, 3)).commit()
	t.open(p).persist(numberedItems(3, 5)).commit()
	if len(t.read()) == 2 {
		t.expect(numberedItems(3, 5))
	} else {
		t.expect(numberedItems(0, 5))
	}
}

func (t persisterTest) uncommitted() {
	if _, ok := components.Find[components.Committer](t.New()); !ok {
		t.Skip("the persister has no Commit")
	}
	t.open(t.New()).persist(numberedItems(0, 3)).commit()
	r := t.open(t.New()).persist(numberedItems(3, 1000))
	t.expect(numberedItems(0, 3))
	r.close()
	t.expect(numberedItems(0, 3))
}

func (t persisterTest) resume() {
	items := numberedItems(0, 10)
	var r *persisterRun
	for _, stop := range []int{0, 3, 4, 10, 10} {
		if r != nil {
			r.close()
		}
		r = t.open(t.New())
		held := r.held("first")
		if held < 0 || held > stop {
			t.Fatalf("Resume says that %d items are held, of at most %d", held, stop)
		}
		r.persist(items[held:stop])
	}
	r.commit()
	t.expect(items)
	if held := t.open(t.New()).held("second"); held != 0 {
		t.Fatalf("Resume says that %d items of a new run are held", held)
	}
}

func (t persisterTest) twoWriters() {
	items := numberedItems(0, 3)
	first, second := t.open(t.New()), t.open(t.New())
	first.held("run")
	second.held("run")
	first.persist(items).commit()
	if second.p.Persist(t.Context(), items) == nil {
		second.commit()
	}
	second.close()
	t.expect(items)
}
