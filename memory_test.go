package trawl_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components"
	crawling "github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/components/local"
	"github.com/trawl/trawl/components/seeds"
	"github.com/trawl/trawl/components/sender"
)

// A gauge counts the pages at some step, and keeps the most there were.
type gauge struct {
	mu        sync.Mutex
	now, most int
}

func (g *gauge) add(n int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.now += n
	g.most = max(g.most, g.now)
}

func TestAUsersOwnComponentsShareTheBudget(t *testing.T) {
	body := strings.Repeat("0123456789abcdef", 1<<16) // 1 MiB, which counts as 4
	for name, c := range map[string]struct {
		size, reserve int64
		most          int
	}{
		"known length":   {int64(len(body)), 0, 3},
		"unknown length": {-1, 0, 3},
		"a costly parse": {-1, 20 << 20, 1},
	} {
		synctest.Test(t, func(t *testing.T) {
			var bodies, parses gauge
			sender := components.SendFunc(func(ctx context.Context, req *components.Request) (*components.Response, error) {
				if strings.HasSuffix(req.URL, "file") {
					return html(""), nil
				}
				data, err := crawling.ReadBody(ctx, strings.NewReader(body), c.size)
				bodies.add(1)
				return &components.Response{StatusCode: 200, Body: data}, err
			})
			f := wireWith(sender, func(ctx context.Context, resp *components.Response) (components.Parsed[string], error) {
				defer bodies.add(-1)
				assert.NoError(t, crawling.Reserve(ctx, c.reserve))
				parses.add(1)
				defer parses.add(-1)
				assert.Zero(t, strings.Compare(body, string(resp.Body)))
				time.Sleep(time.Second)
				_, err := crawling.Fetch(ctx, &components.Request{URL: "/file"}) // those that wait must leave it a slot
				return components.Parsed[string]{Items: []string{resp.URL}}, err
			})
			began, opts := time.Now(), &trawl.Options{MaxMemory: 16 << 20, Delay: trawl.None, IgnoreRobots: true}
			items, _, err := build(t, f, "pool", opts).Run(t.Context(), seeds.URLs(numbered("https://shop.test/%d", 24)...))
			require.NoError(t, err)
			assert.Len(t, items, 24)
			assert.LessOrEqual(t, bodies.most, 3, name)
			assert.LessOrEqual(t, parses.most, c.most, name)
			assert.LessOrEqual(t, time.Since(began), 24*time.Second, name)
		})
	}
}

func TestPagesFromDiskShareTheBudget(t *testing.T) {
	body, dir := strings.Repeat("0123456789abcdef", 1<<16), t.TempDir()
	for _, name := range numbered("%d.html", 12) {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(body), 0o666))
	}
	site := components.SendFunc(func(context.Context, *components.Request) (*components.Response, error) { return html(body), nil })
	cache := t.TempDir()
	for req, err := range local.Seeds(dir)(t.Context()) {
		require.NoError(t, err)
		_, err = sender.Cache(site, cache, nil).Send(t.Context(), req)
		require.NoError(t, err)
	}
	for name, inner := range map[string]components.HTTPSender{
		"saved":  local.Sender(site, []string{dir}, nil),
		"cached": sender.Cache(site, cache, &sender.CacheOptions{Offline: true}),
	} {
		synctest.Test(t, func(t *testing.T) {
			var bodies gauge
			counted := components.SendFunc(func(ctx context.Context, req *components.Request) (*components.Response, error) {
				defer bodies.add(1)
				return inner.Send(ctx, req)
			})
			f := wireWith(counted, func(_ context.Context, resp *components.Response) (components.Parsed[string], error) {
				defer bodies.add(-1)
				assert.Len(t, resp.Body, len(body))
				time.Sleep(time.Second)
				return components.Parsed[string]{Items: []string{resp.URL}}, nil
			})
			opts := &trawl.Options{MaxMemory: 16 << 20, Delay: trawl.None, PerHost: 12, IgnoreRobots: true}
			items, _, err := build(t, f, "pool", opts).Run(t.Context(), local.Seeds(dir))
			require.NoError(t, err)
			assert.Len(t, items, 12)
			assert.LessOrEqual(t, bodies.most, 3, name)
		})
	}
}

func TestAResponseCanBeReadAfterItsCrawl(t *testing.T) {
	var kept *components.Response
	f := wireWith(everywhere(), func(_ context.Context, resp *components.Response) (components.Parsed[string], error) {
		kept = resp
		return components.Parsed[string]{}, nil
	})
	_, _, err := build(t, f, "pool", fast()).Run(t.Context(), seeds.URLs("https://shop.test/"))
	require.NoError(t, err)
	_, err = kept.HTML()
	assert.NoError(t, err)
}
