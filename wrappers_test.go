package trawl_test

import (
	"context"
	"errors"
	"iter"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/processor"
	"github.com/trawl/trawl/components/seeds"
	"github.com/trawl/trawl/factory"
	"github.com/trawl/trawl/persistence"
)

// A meddler is a wrapper that changes the batches that it passes on.
type meddler struct {
	wrapper
	change func([]string) []string
}

func (m *meddler) Persist(ctx context.Context, items []string) error {
	return m.Persister.Persist(ctx, m.change(items))
}

func TestWrappersThatWouldSpoilAnOutputAreRefused(t *testing.T) {
	file := func(name string) string { return filepath.Join(t.TempDir(), name) }
	bySite := func() wrapper {
		return wrapper{persistence.Files[string](file("{site}.csv"), persistence.AsCSV(nil), nil)}
	}
	for want, p := range map[string]components.Persister[string]{
		"give its wrapper an Unwrap":   components.PersistFunc(persistence.CSV[string](file("a.csv")).Persist),
		"drop items in a processor":    &meddler{wrapper{&table[string]{}}, func(items []string) []string { return items[1:] }},
		"{site} needs the item's page": &meddler{bySite(), func([]string) []string { return []string{"other"} }},
		"":                             persistence.FanOut[string](&meddler{wrapper{&table[string]{}}, slices.Clone[[]string]}, bySite()),
	} {
		opts, _ := stored(t)
		f := factory.New(tree(5), components.ParseFunc(urlAndLinks), processor.Identity[string](), p)
		_, err := build(t, f, "pool", &opts).RunAndSave(t.Context(), seeds.URLs("http://s.test/0"))
		if want == "" {
			assert.NoError(t, err)
		} else {
			assert.ErrorContains(t, err, want)
		}
	}
}

// A closable is a sender that works only while it is open.
type closable struct {
	*web
	open atomic.Bool
}

func (c *closable) Open(context.Context) error { c.open.Store(true); return nil }
func (c *closable) Close() error               { c.open.Store(false); return nil }

func (c *closable) Send(ctx context.Context, req *components.Request) (*components.Response, error) {
	if !c.open.Load() {
		return nil, errors.New("used while closed")
	}
	return c.web.Send(ctx, req)
}

func TestOverlappingCallsShareTheOpenComponents(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &closable{web: everywhere()}
		c := build(t, factory.New(s, components.ParseFunc(urlAndLinks), processor.Identity[string](), &persistence.Memory[string]{}), "pool", nil)
		var long sync.WaitGroup
		long.Go(func() {
			_, err := c.RunAndSave(t.Context(), seeds.URLs(numbered("http://a.test/%d", 50)...))
			assert.NoError(t, err)
		})
		time.Sleep(time.Second)
		_, _, err := c.Run(t.Context(), seeds.URLs("http://b.test/"))
		require.NoError(t, err)
		_, err = c.RunAndSave(t.Context(), seeds.URLs("http://b.test/"))
		require.ErrorContains(t, err, "running already")
		long.Wait()
		assert.False(t, s.open.Load())
	})
}

// A test's Fatal, called in a component, ends the goroutine.
func TestAComponentThatExitsFailsRatherThanHangs(t *testing.T) {
	exits := components.SendFunc(func(context.Context, *components.Request) (*components.Response, error) {
		runtime.Goexit()
		return nil, nil
	})
	_, report, err := crawl(t, exits, fast(), "http://s.test/1", "http://s.test/2")
	require.ErrorIs(t, err, trawl.ErrPagesFailed)
	assert.Equal(t, 2, report.Failed)

	_, _, err = build(t, wire(everywhere()), "pool", nil).Run(t.Context(), func(context.Context) iter.Seq2[*components.Request, error] {
		return func(func(*components.Request, error) bool) { runtime.Goexit() }
	})
	assert.ErrorContains(t, err, "Goexit")
}
