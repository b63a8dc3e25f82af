package store_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/engine/store/storetest"
)

func TestMemory(t *testing.T) {
	storetest.Run(t, storetest.Subject{New: func(*testing.T) store.Store { return store.NewMemory() }})
}

func TestMemoryStartsAnewAndKeepsNoItems(t *testing.T) {
	c := storetest.Start(t, store.NewMemory(), store.Job{})
	for range 2 {
		c.Seed(storetest.Task("a", ""))
		c.Drain(func(t *store.Task) *store.Result { return storetest.Done(t, "item") })
		c.EqualValues(1, c.Run.Tally.Items)
		c.Empty(c.Items(0))
		c.Reopen()
	}
}

// vary gives some of a struct's fields new values. It finds them by
// reflection, so that a field that the encoding does not know fails the test.
func vary(t *rapid.T, v reflect.Value) {
	text := rapid.StringMatching(`(https://a/)?[ab/é]{0,4}`)
	for f, field := range v.Fields() {
		switch {
		case f.Name == "Cached", f.Name == "Trusted", f.Name == "err": // set anew in each process
		case field.Kind() == reflect.Struct:
			vary(t, field)
		case rapid.IntRange(0, 3).Draw(t, "keep") < 3:
		case rapid.Bool().Draw(t, "zero"):
			field.SetZero()
		case field.Kind() == reflect.String:
			field.SetString(text.Draw(t, f.Name))
		case field.Kind() == reflect.Bool:
			field.SetBool(true)
		case field.CanInt():
			field.SetInt(int64(rapid.Int().Draw(t, f.Name)))
		case field.CanUint():
			field.SetUint(uint64(rapid.Uint8().Draw(t, f.Name)))
		case field.Kind() == reflect.Slice:
			field.SetBytes(rapid.SliceOfN(rapid.Byte(), 1, 4).Draw(t, f.Name))
		case f.Name == "Header":
			field.Set(reflect.ValueOf(rapid.MapOfN(text, rapid.SliceOfN(text, 1, 2), 1, 2).Draw(t, f.Name)))
		default:
			field.Set(reflect.ValueOf(rapid.MapOfN(text, text, 1, 2).Draw(t, f.Name)))
		}
	}
}

func TestTasksAndOutputsRoundTrip(t *testing.T) {
	storetest.Check(t, 200, func(t *rapid.T) {
		var task store.Task
		var tasks []*store.Task
		var next []*components.Request
		for range rapid.IntRange(1, 6).Draw(t, "tasks") {
			vary(t, reflect.ValueOf(&task).Elem())
			tasks, next = append(tasks, new(task)), append(next, new(task.Request))
		}
		got, err := store.DecodeTasks(store.EncodeTasks(tasks))
		require.NoError(t, err)
		require.Equal(t, tasks, got)

		items := []store.Item{{Data: []byte("one"), Keys: []string{"a", ""}}, {Data: []byte("two")}}
		output := store.AppendOutput(nil, items, next)
		gotItems, gotNext, err := store.DecodeOutput(output)
		require.NoError(t, err)
		require.Equal(t, items, gotItems)
		require.Equal(t, next, gotNext)

		_, _, err = store.DecodeOutput(output[:rapid.IntRange(0, len(output)-1).Draw(t, "cut")])
		require.Error(t, err)
	})
}

func TestDecodedRequestsShareNoHeader(t *testing.T) {
	req := &components.Request{Header: http.Header{"A": {"1"}}}
	_, next, err := store.DecodeOutput(store.AppendOutput(nil, nil, []*components.Request{req, req}))
	require.NoError(t, err)
	next[0].Header.Set("A", "2")
	require.Equal(t, req, next[1])
}

func links() (next []*components.Request) {
	for i := range 300 {
		next = append(next, &components.Request{
			URL: fmt.Sprintf("https://docs.test/manual/%d.html", i), Expect: components.PageContent, Referer: "https://docs.test/",
		})
	}
	return next
}

func TestPlainLinksCostLittleMoreThanWhatDiffers(t *testing.T) {
	require.Less(t, len(store.AppendOutput(nil, nil, links())), 300*10)
}

func BenchmarkAppendOutput(b *testing.B) {
	next := links()
	for b.Loop() {
		store.AppendOutput(nil, nil, next)
	}
}

func TestTallyCountsFieldsAndBoundsItsSamples(t *testing.T) {
	tally := store.NewTally()
	add := func(r *store.Result) {
		tally.Add(&store.Batch{Results: []*store.Result{r}}, &store.Receipt{Results: []store.Recorded{{Result: r, Items: r.Items}}})
	}
	for i := range 2 * store.MaxSamples {
		add(storetest.Failed(storetest.Task("a", fmt.Sprint(i))))
	}
	page := func(path string, price any) *store.Result {
		p := storetest.Done(storetest.Task("a", path))
		p.Items = []store.Item{{Fields: store.FillOf(components.Record{{Name: "price", Value: price}}, nil)}}
		return p
	}
	add(page("zero", 0.0))
	before := tally.Clone()
	add(page("none", nil))
	add(page("blank", ""))

	require.Len(t, tally.Faults, store.MaxSamples)
	require.Equal(t, &store.RouteTally{Items: 3, Fields: []store.FieldTally{{Name: "price", Filled: 1, EmptyAt: "https://a/none", Zeros: 1, ZeroAt: "https://a/zero"}}}, tally.Routes[""])
	require.Equal(t, &store.RouteTally{Items: 1, Fields: []store.FieldTally{{Name: "price", Filled: 1, Zeros: 1, ZeroAt: "https://a/zero"}}}, before.Routes[""])
}

func TestPausesKeepTheirStoredName(t *testing.T) {
	var tally store.Tally
	require.NoError(t, json.Unmarshal([]byte(`{"Waits":{"a":"2020-01-02T03:04:05Z"}}`), &tally))
	require.Equal(t, 2020, tally.Pauses["a"].Year())
}
