package main

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/internal/shop"
)

func TestEveryProductIsWritten(t *testing.T) {
	t.Chdir(t.TempDir())
	main()
	data, err := os.ReadFile("books.csv")
	require.NoError(t, err)
	lines := strings.Split(strings.TrimSpace(string(data)), "\n")
	assert.Len(t, lines, 1+len(shop.Products()))
	assert.Equal(t, []string{"title,price", "Sage Kettle,49"}, lines[:2])
}
