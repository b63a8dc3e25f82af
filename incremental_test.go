package trawl_test

import (
	"context"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/processor"
	"github.com/trawl/trawl/components/seeds"
	"github.com/trawl/trawl/components/store/sqlite"
	"github.com/trawl/trawl/factory"
)

func TestAnIncrementalJobGetsOnlyWhatIsNew(t *testing.T) {
	type article struct{ URL, Author string }
	path := filepath.Join(t.TempDir(), "job")
	var rows []article
	night := func(w *web, parse components.ResponseParser[string], author string) (*trawl.Report, error) {
		rows = nil
		toArticle := components.ProcessFunc(func(_ context.Context, url string) (article, error) { return article{url, author}, nil })
		f := factory.New(w, parse, processor.Chain(toArticle, processor.Unique(func(a article) string { return a.URL })),
			components.PersistFunc(func(_ context.Context, items []article) error {
				rows = append(rows, items...)
				return nil
			}))
		opts := &trawl.Options{Delay: trawl.None, Incremental: true, Store: sqlite.New(path)}
		return build(t, f, "pool", opts).RunAndSave(t.Context(), seeds.URLs("https://a.test/list/0"))
	}
	byDetail := components.ParseFunc(articles)
	_, err := night(archive(140), byDetail, "Ann")
	require.NoError(t, err)
	assert.Len(t, rows, 46)

	w := archive(140)
	report, err := night(w, byDetail, "Ann")
	require.NoError(t, err)
	assert.True(t, report.Good, "nothing is new")
	assert.Empty(t, rows)
	assert.Empty(t, w.hits("/article/"))

	_, err = night(archive(160), byDetail, "")
	require.ErrorIs(t, err, trawl.ErrCheckFailed, "the authors are gone")
	assert.Empty(t, rows)

	w = archive(160)
	report, err = night(w, components.ParseFunc(func(ctx context.Context, resp *components.Response) (components.Parsed[string], error) {
		parsed, err := articles(ctx, resp)
		for _, req := range parsed.Follow {
			req.Detail = false
		}
		return parsed, err
	}), "Bo")
	require.NoError(t, err)
	assert.Len(t, w.hits("/article/"), 66)
	assert.Len(t, rows, 20, "what a bad run got is still new")
	assert.Equal(t, 46, report.Known)
}

// A stamper puts the same time in each item of a night, under a name of its own.
type stamper struct{ night string }

type stamped struct{ URL, Seen string }

func (s stamper) Process(_ context.Context, url string) (stamped, error) {
	return stamped{url, s.night}, nil
}

func (stamper) FetchTimes() []string { return []string{"Seen"} }

func TestTheTimeOfTheFetchMakesNoItemNew(t *testing.T) {
	path := filepath.Join(t.TempDir(), "job")
	parse := components.ParseFunc(func(_ context.Context, resp *components.Response) (components.Parsed[string], error) {
		return components.Parsed[string]{Items: []string{resp.URL}}, nil
	})
	discard := components.PersistFunc(func(context.Context, []stamped) error { return nil })
	night := func(name string) *trawl.Report {
		opts := &trawl.Options{Delay: trawl.None, Incremental: true, Store: sqlite.New(path)}
		f := factory.New(archive(10), parse, stamper{name}, discard)
		report, err := build(t, f, "pool", opts).RunAndSave(t.Context(), seeds.URLs("https://a.test/list/0"))
		require.NoError(t, err)
		return report
	}
	assert.Equal(t, 1, night("Monday").Items)
	assert.Equal(t, 1, night("Tuesday").Known)
}
