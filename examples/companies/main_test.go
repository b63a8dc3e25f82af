package main

import (
	"encoding/csv"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/internal/shop"
)

func TestEachLiveSiteGetsAFile(t *testing.T) {
	t.Chdir(t.TempDir())
	small, dead := httptest.NewServer(shop.Handler()), httptest.NewServer(nil)
	defer small.Close()
	dead.Close()
	endless := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `<!doctype html><title>News</title><meta property="article:published_time" content="2024-05-06">
			<p>Shipping is free, and shipping is quick.</p><a href="%[1]sa">a</a> <a href="%[1]sb">b</a>`, r.URL.Path)
	}))
	defer endless.Close()
	bare := strings.Replace(endless.URL, "http://127.0.0.1", "localhost", 1)

	require.NoError(t, scrape(t.Context(), "Company,Website\nShop,"+small.URL+"\nGone,"+dead.URL+"\nNews,"+bare+"\n"))
	files, err := filepath.Glob("out/*")
	require.NoError(t, err)
	require.Regexp(t, `^\[out.127\.0\.0\.1_\d+\.csv out.localhost_\d+\.csv\]$`, fmt.Sprint(files))
	data, err := os.ReadFile(files[1])
	require.NoError(t, err)
	rows, err := csv.NewReader(strings.NewReader(string(data))).ReadAll()
	require.NoError(t, err)
	require.Len(t, rows, 1+200)
	assert.Equal(t, []string{"News", "http://" + bare + "/", "News", "2024-05-06T00:00:00Z", "2"}, rows[1][:5])
	assert.Contains(t, rows[1][5], "Shipping is free")
}
