package processor_test

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/processor"
	"github.com/trawl/trawl/components/seeds"
	"github.com/trawl/trawl/factory"
)

func ExampleChain() {
	toNumber := components.ProcessFunc(func(_ context.Context, text string) (int, error) {
		return strconv.Atoi(text)
	})
	positive := processor.Chain(toNumber, processor.Filter(func(n int) bool { return n > 0 }))

	fmt.Println(positive.Process(context.Background(), "7"))
	fmt.Println(positive.Process(context.Background(), "-7"))
	// Output:
	// 7 <nil>
	// -7 item dropped
}

func TestChainStopsAtTheFirstDrop(t *testing.T) {
	never := processor.Filter(func(int) bool { panic("reached") })
	_, err := processor.Chain(processor.Filter(func(int) bool { return false }), never).Process(t.Context(), 1)
	assert.ErrorIs(t, err, components.ErrDrop)
}

func TestBadSettingsAreFoundThroughAChain(t *testing.T) {
	type record = components.Record
	for want, p := range map[string]components.DataProcessor[record, record]{
		"Chain needs":         nil,
		"Filter needs":        processor.Filter[record](nil),
		"Unique needs":        processor.Unique[record](nil),
		"UniqueFields needs":  processor.UniqueFields(),
		"Download needs":      processor.Download[record]("files", nil, nil, nil),
		"DownloadField needs": processor.DownloadField("", "files", nil),
	} {
		chain := processor.Chain(processor.Identity[record](), p)
		assert.ErrorContains(t, components.LayersOf(chain).Check(), want)
		_, err := chain.Process(t.Context(), nil)
		assert.ErrorContains(t, err, want)
	}
}

func TestUniqueFields(t *testing.T) {
	unique := processor.UniqueFields("a", "b")
	process := func(a, b any) error {
		_, err := unique.Process(t.Context(), components.Record{{Name: "a", Value: a}, {Name: "b", Value: b}})
		return err
	}
	distinct := [][2]any{{"x,", "y"}, {"x", ",y"}, {"1", nil}, {int64(1), nil}, {nil, "1"}, {"", nil}, {"<nil>", "1"}, {[]any{"x", "y"}, nil}}
	for _, pair := range distinct {
		assert.NoError(t, process(pair[0], pair[1]), pair)
	}
	for _, pair := range distinct {
		assert.ErrorIs(t, process(pair[0], pair[1]), components.ErrDrop, pair)
	}
	assert.NoError(t, process(nil, nil))
	assert.NoError(t, process(nil, nil), "records with no key are not duplicates")
	_, err := unique.Process(t.Context(), components.Record{{Name: "a"}})
	assert.ErrorContains(t, err, `no field "b"`)
}

func TestUniqueInACrawlStartsAfreshWithEachRun(t *testing.T) {
	send := components.SendFunc(func(context.Context, *components.Request) (*components.Response, error) {
		return &components.Response{StatusCode: http.StatusOK}, nil
	})
	parse := components.ParseFunc(func(context.Context, *components.Response) (components.Parsed[string], error) {
		return components.Parsed[string]{Items: []string{"a", "A", "b"}}, nil
	})
	c, err := factory.New(send, parse, processor.Unique(strings.ToLower), nil).Pool(&trawl.Options{Delay: trawl.None})
	require.NoError(t, err)
	for range 2 {
		items, report, err := c.Run(t.Context(), seeds.Glob("https://a.test/[1-20]"))
		require.NoError(t, err)
		assert.ElementsMatch(t, []string{"a", "b"}, items)
		assert.Equal(t, 58, report.Dropped)
	}
}

func TestUniqueAsATestOfWhatWasSeenStopsTheCrawl(t *testing.T) {
	send := components.SendFunc(func(context.Context, *components.Request) (*components.Response, error) {
		return &components.Response{StatusCode: http.StatusOK}, nil
	})
	parse := components.ParseFunc(func(context.Context, *components.Response) (components.Parsed[string], error) {
		return components.Parsed[string]{Items: []string{"a", "a"}}, nil
	})
	seen := processor.Unique(strings.ToLower)
	mark := components.ProcessFunc(func(ctx context.Context, item string) (string, error) {
		if _, err := seen.Process(ctx, item); err != nil {
			item += " again"
		}
		return item, nil
	})
	c, err := factory.New(send, parse, mark, nil).Pool(&trawl.Options{Delay: trawl.None})
	require.NoError(t, err)
	items, _, err := c.Run(t.Context(), seeds.URLs("https://a.test/"))
	require.ErrorContains(t, err, "join it to your processor with processor.Chain")
	assert.Empty(t, items)
}
