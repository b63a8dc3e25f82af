package browser

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/weburl"
)

func TestAKindOfPageIsNeverGivenUpForGood(t *testing.T) {
	var l lessons
	tried := func(kind uint64, pages int) (n int) {
		for range pages {
			if l.worthTrying(kind) {
				n++
				l.learn(kind, false)
			}
		}
		return n
	}
	assert.Equal(t, 20+10, tried(1, 120))
	assert.Equal(t, 20, tried(2, 20), "another kind starts afresh")
	l.learn(1, true)
	assert.Equal(t, 100, tried(1, 100))
}

func TestPagesAreOfAKindByPlaceAndScripts(t *testing.T) {
	kind := func(url, body string) uint64 {
		u, err := weburl.Parse(url)
		require.NoError(t, err)
		return (&page{url: u, req: &components.Request{}, source: &components.Response{Body: []byte(body)}}).kind()
	}
	const scripts = "<script src=/a.js></script>"
	first := kind("http://a.test/p/1", scripts)
	assert.Equal(t, first, kind("http://a.test/p/2", "<p>other text"+scripts))
	assert.NotEqual(t, first, kind("http://a.test/p/2", scripts+"<script>draw()</script>"))
	assert.NotEqual(t, first, kind("http://a.test/q/1", scripts))
	assert.NotEqual(t, first, kind("http://b.test/p/1", scripts))
}

func TestScriptsAreKeptOnlyWhileFresh(t *testing.T) {
	for control, want := range map[string]time.Duration{
		"": 0, "public, max-age=60": time.Minute, "max-age=31536000": maxAssetAge, "no-cache, max-age=60": 0, "no-store": 0,
	} {
		assert.Equal(t, want, lifetime(http.Header{"Cache-Control": {control}}), control)
	}
}
