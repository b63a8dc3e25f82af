//go:build linux

package trawl_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/processor"
	"github.com/trawl/trawl/components/seeds"
	"github.com/trawl/trawl/components/sender"
	"github.com/trawl/trawl/components/store/sqlite"
	"github.com/trawl/trawl/factory"
)

// childArgument is set in a process that runs one test for its parent.
const childArgument = "TRAWL_TEST_CHILD"

// runChild runs the current test again, in a process of its own that is given arg.
func runChild(t *testing.T, arg string) (output string, state *os.ProcessState) {
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), childArgument+"="+arg)
	out, _ := cmd.CombinedOutput()
	return string(out), cmd.ProcessState
}

// toServer returns a sender for which every name is one public address, which is srv.
func toServer(srv string) *sender.Client {
	return sender.HTTP(&sender.Options{
		Resolve: func(context.Context, string) ([]netip.Addr, error) {
			return []netip.Addr{netip.MustParseAddr("203.0.113.1")}, nil
		},
		Dial: func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, strings.TrimPrefix(srv, "http://"))
		},
	})
}

func TestManyHostsFitALowLimitOnOpenFiles(t *testing.T) {
	srv := os.Getenv(childArgument)
	if srv == "" {
		out, state := runChild(t, serve(t, func(http.ResponseWriter, *http.Request) {}).URL)
		require.True(t, state.Success(), out)
		return
	}
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: 64, Max: 64}))
	f := wireWith(toServer(srv), func(ctx context.Context, resp *components.Response) (components.Parsed[string], error) {
		file, err := os.Open(os.DevNull) // some are left for the user
		if err != nil {
			return components.Parsed[string]{}, err
		}
		defer file.Close()
		return urlAndLinks(ctx, resp)
	})
	opts := &trawl.Options{Concurrency: 300, Delay: trawl.None}
	items, _, err := build(t, f, "pool", opts).Run(t.Context(), seeds.URLs(numbered("http://shop%d.test/", 600)...))
	require.NoError(t, err)
	assert.Len(t, items, 600)
}

func TestAPageThatKillsItsJobIsTriedAloneAndThenFailed(t *testing.T) {
	path := os.Getenv(childArgument)
	if path == "" {
		path = filepath.Join(t.TempDir(), "job.trawl")
		for deaths := range 5 {
			out, state := runChild(t, path)
			require.Equal(t, 9, state.ExitCode(), "after %d deaths: %s", deaths, out)
		}
		out, state := runChild(t, path)
		require.True(t, state.Success(), out)
		assert.NoFileExists(t, path+"-inflight")
		return
	}
	w := everywhere()
	w.takes = 20 * time.Millisecond
	parser := components.ParseFunc(func(ctx context.Context, resp *components.Response) (components.Parsed[string], error) {
		if resp.URL == "https://shop.test/2" {
			os.Exit(9)
		}
		time.Sleep(50 * time.Millisecond) // so that they are in flight with it
		return urlAndLinks(ctx, resp)
	})
	discard := components.PersistFunc(func(context.Context, []string) error { return nil })
	f, opts := factory.New(w, parser, processor.Identity[string](), discard), fast()
	opts.Store = sqlite.New(path)
	report, err := build(t, f, "pool", opts).RunAndSave(t.Context(), seeds.URLs(numbered("https://shop.test/%d", 8)...))
	require.ErrorContains(t, err, "https://shop.test/2: the job died 4 times")
	assert.Equal(t, map[string]int{"kills the job": 1}, report.FailedBy)
	assert.Equal(t, 7, report.Items)
}

// capMemory ends the process if it ever takes more than limit from the system.
func capMemory(t *testing.T, limit uint64) {
	go func() {
		sample := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
		for ; t.Context().Err() == nil; time.Sleep(5 * time.Millisecond) {
			metrics.Read(sample)
			if used := sample[0].Value.Uint64() - sample[1].Value.Uint64(); used > limit {
				panic(fmt.Sprintf("%d MB are in use", used/1e6))
			}
		}
	}()
}

func TestNoMixOfPagesTakesAGigabyte(t *testing.T) {
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("the race detector makes this many times slower and larger")
	}
	srv := os.Getenv(childArgument)
	if srv == "" {
		pages := map[string]string{
			"/reopened": "<p>" + strings.Join(numbered("<font size=%d>", 400), "") + strings.Repeat("<p>x", 25_000),
			"/dense":    strings.Repeat("<p>x", 30<<20/4),
			"/tree":     strings.Repeat("<p>a paragraph of text", 3<<20/22),
			"/title":    "<title>tea</title>" + strings.Repeat(" ", 30<<20),
			"/links":    strings.Join(numbered("<a href=http://other.test/%d>", 400_000), ""),
		}
		out, state := runChild(t, serve(t, func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, pages[r.URL.Path]) }).URL)
		require.True(t, state.Success(), out)
		return
	}
	runtime.GOMAXPROCS(8)
	capMemory(t, 1e9)
	f := wireWith(toServer(srv), func(ctx context.Context, resp *components.Response) (parsed components.Parsed[string], err error) {
		switch {
		case strings.HasSuffix(resp.URL, "/links"):
			return urlAndLinks(ctx, resp)
		case !strings.HasSuffix(resp.URL, "/title"):
			_, err = resp.HTML()
		}
		return components.Parsed[string]{Items: []string{resp.Title()}}, err
	})
	urls := slices.Concat(numbered("http://a%d.test/title", 24), numbered("http://b%d.test/tree", 6), numbered("http://c%d.test/links", 2),
		numbered("http://d%d.test/reopened", 2), numbered("http://e%d.test/dense", 1))
	items, report, err := build(t, f, "pool", &trawl.Options{IgnoreRobots: true}).Run(t.Context(), seeds.URLs(urls...))
	require.ErrorContains(t, err, "past the tree limit")
	assert.Equal(t, 3, report.Failed)
	assert.Len(t, items, 32)
}
