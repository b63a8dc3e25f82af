package row_test

import (
	"encoding/json"
	"math"
	"net/netip"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/record/row"
)

type (
	record = components.Record
	base   struct {
		ID    int    `json:"id"`
		Title string `json:"title"`
		Twin  int
	}
	Extra struct {
		Note string `json:"note"`
		Twin int
	}
	node struct{ Next *node }
	tree []tree
	book struct {
		base
		*Extra
		Title  string `json:"title,omitempty"`
		Skip   int    `json:"-"`
		Price  *float32
		When   time.Time
		Tags   []string
		Nested struct{ A int }
		hidden int
	}
)

func TestStructsFollowJSONNames(t *testing.T) {
	assert.Equal(t, record{
		{Name: "id", Value: int64(7), Kind: components.Int},
		{Name: "note", Kind: components.Text},
		{Name: "title", Value: "outer", Kind: components.Text},
		{Name: "Price", Value: 0.1, Kind: components.Float},
		{Name: "When", Kind: components.Time},
		{Name: "Tags", Value: []any{"a"}, Kind: components.JSON},
		{Name: "Nested", Value: json.RawMessage(`{"A":0}`), Kind: components.JSON},
	}, row.Of[book]()(book{base: base{ID: 7, Title: "inner"}, Title: "outer", Price: new(float32(0.1)), Tags: []string{"a"}, hidden: 1}))
	assert.Equal(t, row.Fields[book](), row.Of[*book]()(nil))
	assert.Empty(t, row.Fields[map[string]int]())
	assert.Empty(t, row.Fields[any]())
}

func TestAnyValueHasARow(t *testing.T) {
	loop := &node{}
	loop.Next = loop
	for want, item := range map[string]any{
		`{"value":"a"}`:                    "a",
		`{"value":18446744073709551615}`:   uint64(math.MaxUint64),
		`{"value":12345678901234567890}`:   json.Number("12345678901234567890"),
		`{"value":"10.0.0.1"}`:             netip.MustParseAddr("10.0.0.1"),
		`{"value":"http://a.test/"}`:       &url.URL{Scheme: "http", Host: "a.test", Path: "/"},
		`{"value":"1970-01-01T00:00:00Z"}`: time.Unix(0, 0).UTC(),
		`{"value":"aGk="}`:                 []byte("hi"),
		`{"value":[1,null]}`:               []float64{1, math.NaN()},
		`{"value":[[]]}`:                   tree{{}},
		`{"value":"(1+2i)"}`:               1 + 2i,
		`{"Next":null}`:                    loop,
		`{"a":{"x":1},"b":null}`:           map[string]any{"b": nil, "a": map[string]int{"x": 1}},
		`{"z":1,"a":2}`:                    record{{Name: "z", Value: 1}, {Name: "a", Value: uint8(2)}},
	} {
		got, _ := row.Of[any]()(item).MarshalJSON()
		assert.Equal(t, want, string(got))
	}
}

func TestColumnsKeepFirstAppearance(t *testing.T) {
	var columns row.Columns
	for round := range 2 {
		for i := range 40 {
			assert.Equal(t, i, columns.Place(round, components.Field{Name: string(rune('z' - i))}))
		}
	}
}

func BenchmarkStruct(b *testing.B) {
	of, item := row.Of[base](), base{ID: 1000, Title: "title"}
	b.ReportAllocs()
	for b.Loop() {
		of(item)
	}
}
