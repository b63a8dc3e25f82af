package componenttest

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/trawl/trawl/components"
)

type recordTest = persisterTest[components.Record]

var recordCases = []persisterCase[components.Record]{
	{"keeps text as it is", keepsText},
	{"keeps typed values", keepsValues},
	{"keeps fields that appear late", keepsLateFields},
}

func numberedRecord(n int) components.Record {
	return components.Record{{Name: "id", Value: fmt.Sprintf("item %d", n), Kind: components.Text}}
}

func (d Destination) readRecords() (records []components.Record, err error) {
	rows, err := d.Read()
	for _, row := range rows {
		var r components.Record
		for name, text := range row {
			r = append(r, components.Field{Name: name, Value: text})
		}
		records = append(records, textFields(r))
	}
	return records, err
}

// textFields returns the fields that hold some text, by name and with no kind.
func textFields(r components.Record) (fields components.Record) {
	for _, f := range r {
		if text, _ := f.Value.(string); text != "" {
			fields = append(fields, components.Field{Name: f.Name, Value: text})
		}
	}
	slices.SortFunc(fields, func(a, b components.Field) int { return strings.Compare(a.Name, b.Name) })
	return fields
}

func keepsText(t recordTest) {
	var items []components.Record
	for _, s := range []string{
		"Crème 茶 🙂", "a, \"b\"\nc;\td", " padded ", "00731", "12345678901234567890", "1e5", "true", "null",
		`<b>&amp;</b> ]]>`, `'); DROP TABLE items; --`, `back\slash %s $1 ?`, "_x0041_", strings.Repeat("long ", 4000), "",
	} {
		items = append(items, components.Record{{Name: "id", Value: "x"}, {Name: `the "text", é <?>`, Value: s}})
	}
	t.open(t.newPersister()).persist(items).commit()
	t.expect(items)
}

func keepsValues(t recordTest) {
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
	t.open(t.newPersister()).persist([]components.Record{item}).commit()
	got := t.written()
	if len(got) != 1 {
		t.Fatalf("the destination holds %d items, want 1", len(got))
	}
	for _, c := range cases {
		if text, _ := got[0].Get(c.Name).(string); !slices.Contains(c.forms, text) {
			t.Errorf("field %s is %q, want one of %q", c.Name, text, c.forms)
		}
	}
}

func keepsLateFields(t recordTest) {
	items := []components.Record{
		{{Name: "name", Value: "a"}, {Name: "note"}},
		{{Name: "name", Value: "b"}, {Name: "price", Value: "dear"}},
		{{Name: "note", Value: "new"}, {Name: "name", Value: "c"}},
		{{Name: "name"}},
		{{Name: "price", Value: "cheap"}},
	}
	r := t.open(t.newPersister())
	for item := range slices.Chunk(items, 1) {
		r.persist(item)
	}
	r.commit()
	t.expect(items)
}
