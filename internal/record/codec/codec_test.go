package codec_test

import (
	"encoding/json"
	"math"
	"math/big"
	"net/netip"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/engine/store/storetest"
	"github.com/trawl/trawl/internal/record/codec"
)

// roundTrip checks that an item comes back whole, and returns it as read without its type.
func roundTrip[U any](t require.TestingT, item U) components.Record {
	c, err := codec.For[U]()
	require.NoError(t, err)
	data, err := c.Encode(item)
	require.NoError(t, err)
	got, err := c.Decode(data)
	require.NoError(t, err)
	require.Equal(t, item, got)
	record, err := codec.Record(data)
	require.NoError(t, err)
	return record
}

func TestRecordsRoundTripExactly(t *testing.T) {
	zones := rapid.SampledFrom([]*time.Location{time.UTC, time.FixedZone("", 19800), time.FixedZone("XST", -3601)})
	scalar := rapid.OneOf(
		rapid.Just[any](nil), rapid.Int64().AsAny(), rapid.Float64().AsAny(), rapid.Bool().AsAny(),
		rapid.Map(rapid.SliceOf(rapid.Byte()), func(b []byte) any { return string(b) }),
		rapid.Custom(func(t *rapid.T) any {
			return time.Unix(rapid.Int64Range(-1e12, 1e12).Draw(t, "s"), rapid.Int64Range(0, 1e9).Draw(t, "ns")).In(zones.Draw(t, "zone"))
		}))
	value := rapid.OneOf(scalar, rapid.SliceOf(scalar).AsAny(), rapid.Just[any](json.RawMessage(`{"b": 1, "a":"<"}`)))
	field := rapid.Custom(func(t *rapid.T) components.Field {
		return components.Field{Name: rapid.String().Draw(t, "name"), Value: value.Draw(t, "value"), Kind: components.Kind(rapid.IntRange(0, 7).Draw(t, "kind"))}
	})
	storetest.Check(t, 300, func(t *rapid.T) {
		record := components.Record(rapid.SliceOf(field).Draw(t, "record"))
		require.Equal(t, record, roundTrip(t, record))
	})
}

func TestAnyBytesAreReadOrRefused(t *testing.T) {
	c, err := codec.For[book]()
	require.NoError(t, err)
	valid, err := c.Encode(sample)
	require.NoError(t, err)
	storetest.Check(t, 500, func(t *rapid.T) {
		data := append([]byte{}, valid[:rapid.IntRange(1, len(valid)).Draw(t, "length")]...)
		data[rapid.IntRange(0, len(data)-1).Draw(t, "at")] = rapid.Byte().Draw(t, "byte")
		require.NotPanics(t, func() { _, _ = c.Decode(data) })
		require.NotPanics(t, func() { _, _ = codec.Record(data) })
	})
}

type (
	origin struct {
		URL string `json:"url"`
	}
	Author struct{ Name string }
	book   struct {
		origin
		Title   string  `json:"title,omitempty"`
		Price   float64 `json:"price"`
		Rating  float32
		Stock   *int
		Views   uint64
		Added   time.Time
		Tags    []string
		Authors []Author
		Addr    netip.Addr
		Big     *big.Int
		Extra   map[string]any
	}
	tree struct{ Children []tree }
)

var sample = book{
	origin: origin{"u"}, Title: "caf\xe9", Price: 10, Rating: 0.1, Views: math.MaxUint64,
	Added: time.Date(2020, 1, 2, 0, 0, 0, 0, time.UTC), Tags: []string{}, Authors: []Author{{"A & B"}},
	Addr: netip.MustParseAddr("192.0.2.1"), Big: big.NewInt(7), Extra: map[string]any{"n": 1},
}

func TestAStructIsReadWithItsKinds(t *testing.T) {
	want := components.Record{
		{Name: "url", Value: "u", Kind: components.Text},
		{Name: "title", Value: "caf\xe9", Kind: components.Text},
		{Name: "price", Value: 10.0, Kind: components.Float},
		{Name: "Rating", Value: 0.1, Kind: components.Float},
		{Name: "Stock", Kind: components.Int},
		{Name: "Views", Value: json.RawMessage("18446744073709551615"), Kind: components.Int},
		{Name: "Added", Value: sample.Added, Kind: components.Time},
		{Name: "Tags", Value: json.RawMessage("[]"), Kind: components.JSON},
		{Name: "Authors", Value: json.RawMessage(`[{"Name":"A & B"}]`), Kind: components.JSON},
		{Name: "Addr", Value: "192.0.2.1"},
		{Name: "Big", Value: int64(7)},
		{Name: "Extra", Value: json.RawMessage(`{"n":1}`), Kind: components.JSON},
	}
	require.Equal(t, want, roundTrip(t, sample))
	require.Equal(t, want, roundTrip(t, &sample))
	roundTrip(t, book{Stock: new(0), Price: math.Inf(1)})
}

func TestOtherTypesRoundTrip(t *testing.T) {
	type promoted struct {
		*Author
		N int64
	}
	require.Equal(t, components.Record{{Name: "value", Value: "text"}}, roundTrip(t, "text"))
	require.Equal(t, components.Record{{Name: "Name", Value: "A"}, {Name: "N", Value: int64(math.MaxInt64)}}, roundTrip(t, promoted{&Author{"A"}, math.MaxInt64}))
	roundTrip(t, promoted{})
	roundTrip(t, tree{[]tree{{}, {[]tree{}}}})
	roundTrip(t, map[int][]byte{1: {2}})
	roundTrip(t, json.RawMessage(`{"a":1}`))
}

func TestAMapKeepsItsValuesTypesOrRefusesThem(t *testing.T) {
	got := roundTrip(t, map[string]any{"n": 1, "list": []any{int64(1), map[string]any{"x": 2.5}}, "none": []string(nil)})
	require.Equal(t, components.Record{{Name: "list", Value: json.RawMessage(`[1,{"x":2.5}]`)}, {Name: "n", Value: int64(1)}, {Name: "none"}}, got)

	c, err := codec.For[map[string]any]()
	require.NoError(t, err)
	_, err = c.Encode(map[string]any{"author": Author{}})
	require.ErrorContains(t, err, "field author: a codec_test.Author would not come back whole")
	loop := map[string]any{}
	loop["self"] = loop
	_, err = c.Encode(loop)
	require.ErrorContains(t, err, "holds itself")
}

type writeOnly int

func (writeOnly) MarshalText() ([]byte, error) { return nil, nil }

type readOnly int

func (*readOnly) UnmarshalJSON([]byte) error { return nil }

func refusal[U any]() error {
	_, err := codec.For[U]()
	return err
}

func TestTypesThatWouldLoseDataAreRefused(t *testing.T) {
	for want, err := range map[string]error{
		"field Link.User.username is unexported": refusal[struct{ Link *url.URL }](),
		`field Note is tagged json:"-"`: refusal[struct {
			Note string `json:"-"`
		}](),
		"field Values holds an interface": refusal[struct{ Values []any }](),
		"the item holds an interface":     refusal[any](),
		"field C holds a chan":            refusal[struct{ C chan int }](),
		`field Name has the name "Name", as Author.Name does`: refusal[struct {
			Author
			Name string
		}](),
		"field W has type codec_test.writeOnly, with MarshalText but no UnmarshalText": refusal[struct{ W writeOnly }](),
		"field R has type codec_test.readOnly, with UnmarshalJSON but no MarshalJSON":  refusal[struct{ R []readOnly }](),
		"field Time is embedded": refusal[struct {
			time.Time
			N int
		}](),
		"field M is a map with keys of type float64": refusal[struct{ M map[float64]int }](),
		"field M is a map of big.Int":                refusal[struct{ M map[string]big.Int }](),
	} {
		require.ErrorContains(t, err, want)
	}
}

func shape[U any](t *testing.T) string {
	c, err := codec.For[U]()
	require.NoError(t, err)
	return c.Shape
}

func TestShapeFollowsFieldsAndNotNames(t *testing.T) {
	require.Equal(t, shape[Author](t), shape[struct{ Name string }](t))
	require.NotEqual(t, shape[Author](t), shape[struct{ Name int }](t))
	require.NotEqual(t, shape[Author](t), shape[struct{ Title string }](t))
}

func BenchmarkRecord(b *testing.B) {
	c, err := codec.For[components.Record]()
	require.NoError(b, err)
	record := components.Record{{Name: "url", Value: "https://shop.test/p/1"}, {Name: "status", Value: int64(200)}, {Name: "title", Value: "A title"}}
	for b.Loop() {
		data, _ := c.Encode(record)
		_, _ = c.Decode(data)
	}
}
