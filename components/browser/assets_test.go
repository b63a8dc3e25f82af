package browser

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestScriptsAreKeptOnlyWhileFresh(t *testing.T) {
	for control, want := range map[string]time.Duration{
		"": 0, "public, max-age=60": time.Minute, "max-age=31536000": maxAssetAge, "no-cache, max-age=60": 0, "no-store": 0,
	} {
		assert.Equal(t, want, lifetime(http.Header{"Cache-Control": {control}}), control)
	}
	assert.Equal(t, 20*time.Second, lifetime(http.Header{"Cache-Control": {"max-age=60"}, "Age": {"40"}}))
	for vary, want := range map[string]time.Duration{"Accept-Encoding, Origin": time.Minute, "*": 0, "Origin, Cookie": 0, "referer": 0} {
		assert.Equal(t, want, lifetime(http.Header{"Cache-Control": {"max-age=60"}, "Vary": {vary}}), vary)
	}
}
