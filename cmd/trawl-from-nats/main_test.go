package main

import (
	"archive/zip"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components/store/ledger"
	"github.com/trawl/trawl/components/store/sqlite"
	"github.com/trawl/trawl/factory/job"
)

// testdata/format1.zip holds the files of a NATS server on which trawl, at commit
// efdf27b, ran three jobs on two workers, and what that trawl then reported
// (JOB.json) and exported (JOB.jsonl). The server's messages were limited to 2 KB,
// so that large entries are in parts.
//
//	finished    its second run
//	limited     with --max-pages 50
//	unfinished  its second run: one worker was frozen past its lease and woken, and then both were killed
func startServer(t *testing.T) (url string) {
	archive, err := zip.OpenReader("testdata/format1.zip")
	require.NoError(t, err)
	defer archive.Close()
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, archive))
	t.Chdir(dir)

	s, err := server.NewServer(&server.Options{Host: "127.0.0.1", Port: server.RANDOM_PORT, JetStream: true, StoreDir: dir, NoSigs: true})
	require.NoError(t, err)
	s.Start()
	t.Cleanup(func() {
		s.Shutdown()
		s.WaitForShutdown()
	})
	require.True(t, s.ReadyForConnections(time.Minute))
	return s.ClientURL()
}

func read(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

// stored returns a file's totals, and its items as JSON Lines.
func stored(t *testing.T, path string) (sqlite.Summary, string) {
	l, err := sqlite.OpenLedger(path)
	require.NoError(t, err)
	defer l.Close()
	var lines strings.Builder
	for item, err := range l.Items(t.Context()) {
		require.NoError(t, err)
		require.NoError(t, json.NewEncoder(&lines).Encode(item.Record))
	}
	return l.Summary(), lines.String()
}

func undated(r *ledger.Run) *ledger.Run {
	if r != nil {
		r.ID, r.Began, r.Ended = "", time.Time{}, time.Time{}
	}
	return r
}

func TestAJobIsCopiedWhole(t *testing.T) {
	url := startServer(t)
	for _, name := range []string{"finished", "limited", "unfinished"} {
		require.NoError(t, run(t.Context(), []string{url, name, name + ".trawl"}, io.Discard))
		got, items := stored(t, name+".trawl")
		assert.Equal(t, read(t, name+".jsonl"), items, name)

		var want sqlite.Summary
		require.NoError(t, json.Unmarshal([]byte(read(t, name+".json")), &want))
		assert.Equal(t, undated(want.Last), undated(got.Last), name)
		if name != "unfinished" { // whose last totals were posted some time before the kill
			assert.Equal(t, undated(&want.Run), undated(&got.Run), name)
		}
	}
}

// sites answers, as a proxy, for the sites that the jobs crawled.
func sites(w http.ResponseWriter, r *http.Request) {
	n, err := strconv.Atoi(strings.TrimPrefix(r.URL.Path, "/p/"))
	if err != nil {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", "text/html")
	fmt.Fprintf(w, "<title>%s %d</title>", r.Host, n)
	for child := 2*n + 1; child <= 2*n+2 && child < 40; child++ {
		fmt.Fprintf(w, `<a href="/p/%d">x</a>`, child)
	}
}

func TestAnUnfinishedJobResumes(t *testing.T) {
	require.NoError(t, run(t.Context(), []string{startServer(t), "unfinished", "job.trawl"}, io.Discard))
	before, _ := stored(t, "job.trawl")
	require.Positive(t, before.Run.Queued)

	var pages atomic.Int64
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/robots.txt" {
			pages.Add(1)
		}
		sites(w, r)
	}))
	defer proxy.Close()
	require.NoError(t, os.WriteFile("job.yaml", fmt.Appendf(nil,
		"input: seeds.txt\ncrawl: true\nfields: [url, title]\nkey: [title]\ndelay: 0\nproxy: %s\nstate: job.trawl\noutput: out.jsonl\n", proxy.URL), 0o600))
	j, err := job.Load("job.yaml")
	require.NoError(t, err)
	runner, err := j.Prepare(nil)
	require.NoError(t, err)
	report, err := runner.Run(t.Context())
	require.ErrorIs(t, err, trawl.ErrPagesFailed, "as some had before")
	assert.True(t, report.Resumed)
	assert.Equal(t, 160-before.Run.Done, pages.Load())
	titles := regexp.MustCompile(`"title".*`) // of two pages with one title, either may be kept
	assert.ElementsMatch(t, titles.FindAllString(read(t, "finished.jsonl"), -1), titles.FindAllString(read(t, "out.jsonl"), -1))
}

func TestMistakesAreNamed(t *testing.T) {
	url := startServer(t)
	for want, args := range map[string][]string{
		"no such job":      {url, "absent", "a.trawl"},
		"is there already": {url, "finished", "seeds.txt"},
		"percent-encoded":  {"nats://me:hush%@127.0.0.1:1", "finished", "a.trawl"},
		"the file to make": {url},
	} {
		err := run(t.Context(), args, io.Discard)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hush")
	}
	assert.NoFileExists(t, "a.trawl")
}
