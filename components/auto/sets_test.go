package auto_test

import (
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"flag"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/testkit/testenv"
)

// A third of the sites in each public set are held back: nothing is tuned on
// them, and their misses are never shown.
var heldBack = flag.Bool("held-back", false, "score the sites that are held back, instead of those to tune on")

func isScored(site string) bool { return (sha256.Sum256([]byte(site))[0]%3 == 0) == *heldBack }

func logMiss(t *testing.T, format string, args ...any) {
	t.Helper()
	if !*heldBack {
		t.Logf(format, args...)
	}
}

func readSetFile(t testing.TB, set, name string) []byte {
	f, err := os.Open(testenv.Data(t, set, name))
	require.NoError(t, err)
	defer f.Close()
	r, err := gzip.NewReader(f)
	require.NoError(t, err)
	data, err := io.ReadAll(r)
	require.NoError(t, err)
	return data
}

func readCases[T any](t testing.TB, set string) (cases []T) {
	require.NoError(t, json.Unmarshal(readSetFile(t, set, "cases.json.gz"), &cases))
	return cases
}

func setPage(t testing.TB, set, name, address string) *components.Response {
	header := http.Header{"Content-Type": {"text/html; charset=utf-8"}}
	return &components.Response{URL: address, StatusCode: http.StatusOK, Header: header, Body: readSetFile(t, set, name)}
}

// bare is how the sets compare texts: white space and case aside.
func bare(text string) string { return strings.ToLower(strings.Join(strings.Fields(text), "")) }

func unescaped(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}
