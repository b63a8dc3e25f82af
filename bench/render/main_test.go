//go:build unix

package main

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/internal/testkit/testenv"
)

func TestContestantsAgreeOnAFewPages(t *testing.T) {
	if _, err := exec.LookPath("chromium"); err != nil {
		testenv.Missing(t, "Chromium")
	}
	t.Chdir("..")
	var table strings.Builder
	require.NoError(t, options{pages: 2, runs: 1}.bench(&table))
	require.Contains(t, table.String(), "| command | 1 |")
	require.Contains(t, table.String(), "| library | 1 |")
}
