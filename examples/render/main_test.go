package main

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components/browser"
	"github.com/trawl/trawl/components/sender"
	"github.com/trawl/trawl/internal/shop"
	"github.com/trawl/trawl/internal/testkit/testenv"
)

// This is no Example, which could not be skipped.
func TestAllDealsAreFound(t *testing.T) {
	if browser.Render(sender.HTTP(nil), nil).Check() != nil {
		testenv.Missing(t, "Chromium")
	}
	out, err := os.Create(filepath.Join(t.TempDir(), "out"))
	require.NoError(t, err)
	defer out.Close()
	defer func(was *os.File) { os.Stdout = was }(os.Stdout)
	os.Stdout = out

	main()
	printed, err := os.ReadFile(out.Name())
	require.NoError(t, err)
	assert.Equal(t, fmt.Sprintln(len(shop.Deals()), "deals"), string(printed))
}
