//go:build unix

package browser

import (
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components/sender"
	"github.com/trawl/trawl/internal/testkit/testenv"
)

// assertTabs opens two tabs at once, and checks which kind they are.
func assertTabs(t *testing.T, path string, windowless bool) {
	s := Render(sender.HTTP(nil), &Options{Path: path, Timeout: -1})
	defer s.Close()
	var both sync.WaitGroup
	for range 2 {
		both.Go(func() {
			tab, err := s.tabs.get(t.Context(), tabKey{origin: "http://shop.test"})
			if assert.NoError(t, err) {
				assert.Equal(t, windowless, tab.browser.windowless)
				s.tabs.put(tab, true)
			}
		})
	}
	both.Wait()
}

// Pages come out the same in a window, only more slowly, so no other test would notice.
func TestATabHasAWindowOnlyIfWebRTCCannotBeBlockedWithout(t *testing.T) {
	installed, err := locate("")
	if err != nil {
		testenv.Missing(t, "Chromium")
	}
	assertTabs(t, installed, true)

	const withoutAllowlists = `#!/bin/sh
for arg; do
	shift
	case $arg in --disable-features=*) arg=$arg,ConnectionAllowlists;; esac
	set -- "$@" "$arg"
done
exec "$TRAWL_TEST_BROWSER" "$@"`
	older := filepath.Join(t.TempDir(), "older")
	require.NoError(t, os.WriteFile(older, []byte(withoutAllowlists), 0o700))
	t.Setenv("TRAWL_TEST_BROWSER", installed)
	assertTabs(t, older, false)
}
