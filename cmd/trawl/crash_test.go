//go:build unix

package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/internal/testkit/pgtest"
)

// A victim is a site that can signal the command when it has served enough.
type victim struct {
	url      string
	requests atomic.Int64
	fuse     atomic.Int64 // requests until the signal
	lit      chan struct{}
}

const (
	victimPages = 200
	perPage     = 3
)

// newVictim serves a sitemap that lists half the pages; each links to one of the rest.
func newVictim(t *testing.T) *victim {
	v := &victim{lit: make(chan struct{}, 1)}
	v.url = serve(t, func(w http.ResponseWriter, r *http.Request) {
		n, err := strconv.Atoi(r.URL.Path[1:])
		switch {
		case r.URL.Path == "/sitemap.xml":
			for i := range victimPages / 2 {
				fmt.Fprintf(w, "http://%s/%d\n", r.Host, i)
			}
		case err != nil:
			http.NotFound(w, r)
		default:
			if v.requests.Add(1); v.fuse.Add(-1) == 0 {
				v.lit <- struct{}{}
			}
			time.Sleep(time.Millisecond)
			fmt.Fprintf(w, `<html><a href="/%d">more</a>`, n%(victimPages/2)+victimPages/2)
			for i := range perPage {
				fmt.Fprintf(w, "<li>item-%d-%d</li>", n, i)
			}
		}
	})
	return v
}

func (v *victim) args(outputs ...string) []string {
	args := []string{"crawl", v.url, "--sitemap", "--each", "li", "-f", "id=.", "--delay", "0", "--state", "job.trawl"}
	for _, output := range outputs {
		args = append(args, "-o", output)
	}
	return args
}

// interrupt runs the command, and signals it a moment after it has made so many requests.
func (v *victim) interrupt(t *testing.T, args []string, requests int, after time.Duration, signal os.Signal) result {
	select {
	case <-v.lit:
	default:
	}
	v.fuse.Store(int64(requests))
	var stderr bytes.Buffer
	cmd := child(t, args...)
	cmd.Stderr = &stderr
	require.NoError(t, cmd.Start())
	ended := make(chan bool)
	go func() { ended <- cmd.Wait() == nil }()
	select {
	case <-v.lit:
		time.Sleep(after)
		_ = cmd.Process.Signal(signal) // it may have ended
		<-ended
	case <-ended:
	}
	v.fuse.Store(-1)
	return result{status: cmd.ProcessState.ExitCode(), stderr: stderr.String()}
}

func allItems() (ids []string) {
	for n := range victimPages * perPage {
		ids = append(ids, fmt.Sprintf("item-%d-%d", n/perPage, n%perPage))
	}
	slices.Sort(ids)
	return ids
}

func TestKilledAtAnyMomentAJobEndsWithEachItemOnce(t *testing.T) {
	v, dice := newVictim(t), rand.New(rand.NewPCG(1, 2))
	server := pgtest.Start(t)
	var kills, lateKills int
	for kills < 50 {
		t.Chdir(t.TempDir())
		outputs := everyOutput(t, server)
		args := v.args(outputs...)
		v.requests.Store(0)
		for range 4 {
			r := v.interrupt(t, args, 1+dice.IntN(40), time.Duration(dice.IntN(3000))*time.Microsecond, syscall.SIGKILL)
			require.Equal(t, -1, r.status, r.stderr)
			kills++
		}
		// The last kill comes while the outputs are being put in place.
		if killWhenAppears(t, args, outputs[len(outputs)-1-dice.IntN(4)]) {
			kills, lateKills = kills+1, lateKills+1
			assert.Contains(t, expect(t, exitComplete, args...).stderr, "Resuming the job begun at")
		}
		for _, output := range outputs {
			require.Equal(t, allItems(), itemsIn(t, output), output)
		}
		assert.Less(t, v.requests.Load(), int64(2*victimPages))
		litter, _ := filepath.Glob(".*")
		assert.Empty(t, litter)
	}
	assert.Positive(t, lateKills)
}

// killWhenAppears runs the command until it ends or a file appears, and reports
// whether that left the run unfinished.
func killWhenAppears(t *testing.T, args []string, path string) bool {
	cmd := child(t, args...)
	require.NoError(t, cmd.Start())
	ended := make(chan error)
	go func() { ended <- cmd.Wait() }()
	for {
		select {
		case err := <-ended:
			require.True(t, err == nil || cmd.ProcessState.ExitCode() == -1, err)
			return unfinished(t, "job.trawl")
		case <-time.After(100 * time.Microsecond):
			if _, err := os.Stat(path); err == nil {
				_ = cmd.Process.Kill() // it may have ended
			}
		}
	}
}

func TestCtrlCKeepsWhatWasGotAndTheSameCommandResumes(t *testing.T) {
	v := newVictim(t)
	write(t, "out.csv", "old")
	args := v.args("out.csv")
	r := v.interrupt(t, append(args, "--delay", "5ms"), 20, 0, os.Interrupt)
	require.Equal(t, exitInterrupted, r.status, r.stderr)
	assert.Contains(t, r.stderr, "Run the same command again to resume")
	assert.NotEmpty(t, rows(t, "out.partial.csv"))
	assert.Equal(t, "old", read(t, "out.csv"))

	assert.Contains(t, expect(t, exitImpossible, append(args, "-f", "url")...).stderr, "--fresh")
	expect(t, exitComplete, args...)
	assert.Equal(t, allItems(), itemsIn(t, "out.csv"))
	assert.LessOrEqual(t, v.requests.Load(), int64(victimPages+16), "only pages in flight are fetched again")
	assert.NoFileExists(t, "out.partial.csv")
}

func TestASecondProcessIsRefused(t *testing.T) {
	v := newVictim(t)
	v.fuse.Store(1)
	first := child(t, append(v.args("out.csv"), "--delay", "200ms")...)
	require.NoError(t, first.Start())
	<-v.lit
	r := expect(t, exitImpossible, v.args("out.csv")...)
	assert.Contains(t, r.stderr, "job.trawl")
	require.NoError(t, first.Process.Kill())
	require.Error(t, first.Wait())
	expect(t, exitComplete, v.args("out.csv")...)
}

// A limit on the size of files makes writes fail as a full disk does.
func TestAFullDiskStopsTheJobAndLosesNothing(t *testing.T) {
	v := newVictim(t)
	args := append(v.args("out.csv", "out.db"), "-f", "pad:const="+strings.Repeat("x", 2000))
	write(t, "out.csv", "old")
	for _, blocks := range []int{10, 150, 400, 900, 1500} {
		cmd := child(t, args...)
		limited := exec.CommandContext(t.Context(), "sh", append([]string{"-c", fmt.Sprint("ulimit -f ", blocks, `; exec "$@"`), "sh"}, cmd.Args...)...)
		limited.Env = cmd.Env
		out, _ := limited.CombinedOutput()
		require.Equal(t, exitImpossible, limited.ProcessState.ExitCode(), string(out))
		assert.Equal(t, "old", read(t, "out.csv"))
	}
	expect(t, exitComplete, args...)
	assert.Equal(t, allItems(), itemsIn(t, "out.csv"))
	assert.Equal(t, allItems(), itemsIn(t, "out.db"))
}
