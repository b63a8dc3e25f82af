package browser

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components/sender"
	"github.com/trawl/trawl/internal/testkit/testenv"
)

// Pages come out the same in a window, only more slowly, so no other test would notice.
func TestATabNeedsNoWindow(t *testing.T) {
	t.Parallel()
	s := Render(sender.HTTP(nil), &Options{Timeout: -1})
	if s.Check() != nil {
		testenv.Missing(t, "Chromium")
	}
	defer s.Close()
	tab, err := s.tabs.get(t.Context(), tabKey{origin: "http://shop.test"})
	require.NoError(t, err)
	defer s.tabs.put(tab, false)
	assert.True(t, tab.windowless)
}
