package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEachPageBecomesAFile(t *testing.T) {
	t.Chdir(t.TempDir())
	main()
	files, err := os.ReadDir("docs/help")
	require.NoError(t, err)
	assert.Len(t, files, 4)
	index, err := os.ReadFile("docs/help/index.md")
	require.NoError(t, err)
	assert.Regexp(t, `\[Shipping\]\(http://127\.0\.0\.1:\d+/help/shipping\)`, string(index))
	shipping, err := os.ReadFile("docs/help/shipping.md")
	require.NoError(t, err)
	assert.Regexp(t, `(?m)^\| *-+ *\|`, string(shipping), "the table")
}
