//go:build unix

package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestContestantsAgreeOnSmallWorks(t *testing.T) {
	var table strings.Builder
	o := options{works: "listing-css,listing-xpath,million", runs: 1, scale: 0.001}
	require.NoError(t, o.bench(&table))
	require.Contains(t, table.String(), "**listing-xpath**, 2000 items")
	require.Contains(t, table.String(), "**million**, 1000 items")
	require.Equal(t, 3, strings.Count(table.String(), "| colly-queue |"))
}
