package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/internal/disk"
)

func TestReportAndExportDamageNoFile(t *testing.T) {
	expect(t, exitComplete, "scrape", serveShop(t), "--delay", "0", "-o", "items.json")
	items := read(t, "items.json")
	expect(t, exitUsage, "report", "items.json.trawl", "-o", "items.json")
	expect(t, exitUsage, "report", "items.json", "--json", "-o", "report.html")
	expect(t, exitUsage, "export", "items.json", "--key", "url", "-o", "items.json")
	for _, args := range [][2]string{{"report", "store"}, {"export", "store.db"}} {
		write(t, args[1], read(t, "items.json.trawl"))
		assert.Contains(t, expect(t, exitUsage, args[0], args[1], "-o", "./"+args[1]).stderr, "the store itself")
	}
	require.ErrorIs(t, disk.Replace("items.json", func(w io.Writer) error {
		fmt.Fprint(w, "half")
		return io.ErrUnexpectedEOF
	}), io.ErrUnexpectedEOF)
	assert.Equal(t, items, read(t, "items.json"))
	litter, _ := filepath.Glob("*.tmp")
	assert.Empty(t, litter)
}

func TestNoNameForATerminalGetsRawText(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("there is no /dev")
	}
	url := serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<title>a\u202eb</title>") })
	f, err := os.Create("screen")
	require.NoError(t, err)
	defer f.Close()
	args := []string{"scrape", url, "--delay", "0", "-o", "/dev/stdout"}
	require.Equal(t, exitComplete, run(t.Context(), args, nil, &terminal{screen: &screen{}, file: f}, io.Discard))
	assert.Contains(t, read(t, "screen"), `a\u202eb`)

	device, err := os.Open("/dev/zero")
	require.NoError(t, err)
	defer device.Close()
	assert.Contains(t, expect(t, exitUsage, "scrape", url, "-o", fmt.Sprint("/dev/fd/", device.Fd())).stderr, "-o -")
	expect(t, exitComplete, "scrape", url, "--delay", "0", "-o", os.DevNull)
}

func TestFlagsReplaceTheKeysThatTheyContradict(t *testing.T) {
	url := serveShop(t)
	write(t, "job.yaml", "urls: "+url+"/help/care\nstate: kept.trawl\ndelay: 0\nfields: url")
	write(t, "urls.txt", url+"/help/")
	assert.JSONEq(t, `{"url":"`+url+`/help/"}`, expect(t, exitComplete, "run", "job.yaml", "-i", "urls.txt", "--no-state").stdout)
	assert.NoFileExists(t, "kept.trawl")
}

func TestAJobThatWritesMarkdownPassesItsCheck(t *testing.T) {
	url := serveShop(t)
	write(t, "job.yaml", "urls: "+url+"/help/care\ndelay: 0\noutput: docs/{path}.md")
	expect(t, exitComplete, "check", "job.yaml", "--update")
	expect(t, exitComplete, "check", "job.yaml")
}

func TestTheSummaryNamesADatabase(t *testing.T) {
	assert.Contains(t, expect(t, exitComplete, "scrape", serveShop(t), "--delay", "0", "-o", "a.db", "-o", "a.csv").stderr, "Wrote a.db, a.csv\n")
}

func TestAcceptNeverKeepsAJobFromFetching(t *testing.T) {
	var down atomic.Bool
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if down.Load() && r.URL.Path == "/" {
			w.WriteHeader(http.StatusForbidden)
		}
	})
	args := []string{"scrape", url, "--delay", "0", "-o", "out.csv", "--accept"}
	assert.Contains(t, expect(t, exitComplete, args...).stderr, "--accept changes nothing")
	down.Store(true)
	expect(t, exitImpossible, args...)
	down.Store(false)
	assert.NotContains(t, expect(t, exitComplete, args...).stderr, "Accepting")
}

func TestAnInterruptedFreshRunIsNotToldToStartAnew(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	url := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		interrupt()
		<-r.Context().Done()
	})
	var told strings.Builder
	require.Equal(t, exitInterrupted, run(ctx, []string{"scrape", url, "-o", "out.csv", "--fresh"}, nil, io.Discard, &told))
	assert.Contains(t, told.String(), "to resume (leave out --fresh)")
}

func TestTheShellCanBeInterruptedWhileItReadsAPage(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	in, typed := io.Pipe()
	defer typed.Close()
	go func() {
		fmt.Fprint(typed, "<p>")
		interrupt()
	}()
	assert.Equal(t, exitInterrupted, run(ctx, []string{"shell", "-", "-c", "p"}, in, io.Discard, io.Discard))
}
