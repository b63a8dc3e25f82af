package job

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func jobFile(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "job.yaml")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// runFile runs a job file, and returns what it wrote to standard output.
func runFile(t *testing.T, path string) string {
	j, err := Load(path)
	require.NoError(t, err)
	var out bytes.Buffer
	r, err := j.Prepare(&Options{Stdout: &out})
	require.NoError(t, err)
	report, err := r.Run(t.Context())
	require.NoError(t, err)
	require.True(t, report.Good)
	return out.String()
}

func TestASiteHasItsOwnPaceAndHeaders(t *testing.T) {
	echo := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "<title>%s got [%s]</title>", r.Host, r.Header.Get("X-Token"))
	})
	api, other := httptest.NewServer(echo), httptest.NewServer(echo)
	defer api.Close()
	defer other.Close()
	host := api.Listener.Addr().String()
	t.Setenv("API_TOKEN", "hush")

	// At the job's own delay the second page would never come.
	path := jobFile(t, fmt.Sprintf(`
urls: [%s/1, %s/2, %s/1]
fields: title
delay: 1h
ignore-robots: true
sites:
  - host: %s
    delay: 0
    per-host: 1
    headers: "X-Token: ${API_TOKEN}"
`, api.URL, api.URL, other.URL, host))
	out := runFile(t, path)
	assert.Equal(t, 2, strings.Count(out, host+" got [hush]"))
	assert.Contains(t, out, other.Listener.Addr().String()+" got []")

	t.Setenv("API_TOKEN", "")
	require.NoError(t, os.Unsetenv("API_TOKEN"))
	_, err := Load(path, "headers")
	assert.NoError(t, err, "a command that sends no headers needs no token")

	j := &Job{Sources: Sources{URLs: []string{api.URL}}, Sites: []Site{{Path: "/a", Headers: []Header{{Name: "A", Value: "b"}}}}}
	_, err = j.Prepare(nil)
	assert.ErrorContains(t, err, "headers go to a whole host")
}

func TestAnIncrementalJobFetchesEachDetailPageOnce(t *testing.T) {
	var articles, details atomic.Int32
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/":
			for n := articles.Load(); n > 0; n-- {
				fmt.Fprintf(w, `<li><a href="/%d">article %d</a> <i>%d in all</i>`, n, n, articles.Load())
			}
		case "/robots.txt":
		default:
			details.Add(1)
			fmt.Fprintf(w, "<p>text of %s</p>", r.URL.Path)
		}
	}))
	defer site.Close()
	path := jobFile(t, "urls: "+site.URL+"\neach: li\ndetail: a\nfields: {name: a, count: i, text: p}\ndelay: 0\nincremental: true\n")

	articles.Store(3)
	assert.Equal(t, 3, strings.Count(runFile(t, path), "\n"))
	assert.Empty(t, runFile(t, path))
	articles.Store(4)
	assert.JSONEq(t, `{"name":"article 4","count":"4 in all","text":"text of /4"}`, runFile(t, path))
	assert.EqualValues(t, 4, details.Load())
}
