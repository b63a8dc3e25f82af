package seeds_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/seeds"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A reading is all that a source yielded.
type reading struct {
	urls  []string
	vars  []map[string]string
	bad   []string
	fatal error
}

// read takes up to 1,000 seeds.
func read(ctx context.Context, source components.Seeds) (r reading) {
	for req, err := range source(ctx) {
		if _, bad := errors.AsType[*components.SeedError](err); bad {
			r.bad = append(r.bad, err.Error())
		} else if r.fatal = err; err == nil {
			r.urls, r.vars = append(r.urls, req.URL), append(r.vars, req.Vars)
		}
		if len(r.urls)+len(r.bad) == 1000 {
			break
		}
	}
	return r
}

// urls returns the URLs of a source that must have no fault.
func urls(t *testing.T, source components.Seeds) []string {
	t.Helper()
	r := read(t.Context(), source)
	require.NoError(t, r.fatal)
	require.Empty(t, r.bad)
	return r.urls
}

func TestBareURLsAreYieldedAsTyped(t *testing.T) {
	given := []string{"https://a.test/x", "a.test", "a.test/path?q=me@b.test", "localhost:8080", "127.0.0.1", "[::1]:80/", "bücher.test", "intranet:81"}
	assert.Equal(t, given, urls(t, seeds.URLs(given...)))
}

func TestABadURLIsRefusedBeforeAnyIsYielded(t *testing.T) {
	for _, bad := range []string{"", "not a url", "word", "me@a.test", "12", "3.14", "12:30", "n/a", "/path", "e.g.", "ftp://a.test", "http://", "https://a.test,Acme"} {
		r := read(t.Context(), seeds.URLs("https://a.test/", bad))
		assert.Empty(t, r.urls, bad)
		assert.ErrorContains(t, r.fatal, `"`+bad+`"`)
	}
	for _, bad := range []string{"https://me:hunter2@a.test:port/", "me:hunter2@a.test", "ftp://me:hunter2@a.test"} {
		err := read(t.Context(), seeds.URLs(bad)).fatal
		require.ErrorContains(t, err, "a.test")
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestRequestsAreCopied(t *testing.T) {
	given := &components.Request{URL: "https://a.test/", Method: "POST"}
	for req, err := range seeds.Requests(given)(t.Context()) {
		require.NoError(t, err)
		assert.Equal(t, given, req)
		assert.NotSame(t, given, req)
	}
	assert.ErrorContains(t, read(t.Context(), seeds.Requests(nil)).fatal, "seed 1 is nil")
}

func TestConcatGoesOnAfterABadSeedButNotAfterAnError(t *testing.T) {
	list := seeds.Reader("list", strings.NewReader("b.test\nno good\n"), nil)
	r := read(t.Context(), seeds.Concat(seeds.URLs("a.test"), list, seeds.URLs("c.test"), seeds.URLs("bad"), seeds.URLs("d.test")))
	assert.Equal(t, []string{"a.test", "b.test", "c.test"}, r.urls)
	assert.Len(t, r.bad, 1)
	assert.ErrorContains(t, r.fatal, `"bad"`)

	assert.Len(t, urls(t, seeds.Concat(seeds.Glob("a.test/[1-2000]"), seeds.URLs("bad"))), 1000, "a break ends it")
}
