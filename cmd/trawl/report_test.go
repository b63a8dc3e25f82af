package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"

	"github.com/trawl/trawl/components/selector"
	"github.com/trawl/trawl/components/store/ledger"
	"github.com/trawl/trawl/internal/testkit/testenv"
)

const hostile = `</td><script>document.title="ran"</script><img src=x onerror="document.title='ran'">`

// crawlFaultySite leaves out.csv and its store.
func crawlFaultySite(t *testing.T) (url string) {
	url = serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/":
			fmt.Fprintf(w, `<h1>%s</h1><i>7</i><a href="/gone"></a><a href="/old"></a><a href="/no"></a><a href="/odd"></a>`, html.EscapeString(hostile))
		case "/odd":
			fmt.Fprintf(w, `<p><i>%s</i>`, html.EscapeString(hostile))
		case "/old":
			http.Redirect(w, r, "/a.png", http.StatusFound)
		case "/no":
			w.WriteHeader(http.StatusForbidden)
		default:
			http.NotFound(w, r)
		}
	})
	expect(t, exitFailures, "crawl", url, "--delay", "0", "-f", "h=h1", "-f", "n:int=i", "-o", "out.csv")
	return url
}

func TestReport(t *testing.T) {
	url := crawlFaultySite(t)
	text := expect(t, exitComplete, "report", "out.csv.trawl").stdout
	assert.Regexp(t, `failed +1 +HTTP 403`, text)
	assert.Regexp(t, `127.0.0.1:\d+ +2 +1 +1 +1 +1`, text)
	assert.Contains(t, text, url+"/gone, on "+url+"/\n")

	var all struct {
		Run         ledger.Run
		Failures    []ledger.Failure
		BrokenLinks []ledger.BrokenLink `json:"broken_links"`
	}
	require.NoError(t, json.Unmarshal([]byte(expect(t, exitComplete, "report", "out.csv", "--json").stdout), &all))
	assert.Equal(t, []int{2, 2, 1}, []int{int(all.Run.Done), len(all.Failures), len(all.BrokenLinks)})

	why := expect(t, exitComplete, "report", "out.csv", "--why", url+"/old").stdout
	assert.Contains(t, why, "redirected to "+url+"/a.png")
	assert.Contains(t, why, url+"/a.png: skipped (media)")
	assert.Contains(t, expect(t, exitImpossible, "report", "absent.trawl").stderr, "absent.trawl")
}

func TestExportWritesWhatTheCrawlWrote(t *testing.T) {
	url := crawlFaultySite(t)
	expect(t, exitComplete, "export", "out.csv.trawl", "-o", "again.csv", "-o", "by/{site}.csv")
	assert.Equal(t, read(t, "out.csv"), read(t, "again.csv"))
	assert.Equal(t, read(t, "out.csv"), read(t, "by/"+strings.NewReplacer("http://", "", ":", "_").Replace(url)+".csv"))
	assert.Contains(t, expect(t, exitComplete, "export", "out.csv.trawl").stdout, `"n":7}`)
}

func findChromium(t *testing.T) string {
	path, err := exec.LookPath("chromium")
	if err != nil {
		testenv.Missing(t, "chromium")
	}
	return path
}

func TestScrapedTextStaysTextInABrowser(t *testing.T) {
	chromium := findChromium(t)
	crawlFaultySite(t)
	expect(t, exitComplete, "report", "out.csv.trawl", "-o", "report.html")
	// Without its policy, so that it is the escaping that is tested.
	write(t, "report.html", strings.Replace(read(t, "report.html"), "Content-Security-Policy", "none", 1))
	path, err := filepath.Abs("report.html")
	require.NoError(t, err)
	profile, err := os.MkdirTemp("", "profile") // Chromium's children may write there for a moment after it ends
	require.NoError(t, err)
	defer os.RemoveAll(profile)
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir=" + profile, "--dump-dom", "file://" + path,
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	dom, err := exec.CommandContext(t.Context(), chromium, args...).Output()
	require.NoError(t, err)

	page, err := selector.Fragment(string(dom))
	require.NoError(t, err)
	texts := func(css string) (all []string) {
		s, err := selector.Compile(css)
		require.NoError(t, err)
		nodes, err := s.All(page)
		require.NoError(t, err)
		for _, n := range nodes {
			all = append(all, n.Text())
		}
		return all
	}
	assert.Equal(t, []string{hostile, "7"}, texts("#samples td"))
	assert.Len(t, texts("#failures td a"), 2)
	assert.NotEmpty(t, texts(".chart > div"))
	assert.Empty(t, texts("script, img"))
	assert.Contains(t, string(dom), "<title>trawl: out.csv.trawl</title>")
}

func TestMetricsAreServedOnLoopbackDuringTheRun(t *testing.T) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	addr := free.Addr().String()
	var scraped string
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/last" {
			resp, err := http.Get("http://" + addr + "/metrics")
			if assert.NoError(t, err) {
				defer resp.Body.Close()
				body, _ := io.ReadAll(resp.Body)
				scraped = string(body)
			}
		}
		fmt.Fprint(w, `<html><a href="/last">on</a>`)
	})
	require.NoError(t, free.Close())
	expect(t, exitComplete, "crawl", url, "--delay", "0", "--metrics", strings.TrimPrefix(addr, "127.0.0.1"))
	assert.Regexp(t, `(?m)^trawl_\w+\{outcome="done".*\} 1$`, scraped)
}
