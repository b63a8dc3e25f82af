//go:build unix

package sqlite_test

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components/store/sqlite"
	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/engine/store/storetest"
)

const crashPages = 300

// linked makes page n link to 2n+1, 2n+2 and back to 0, on three hosts.
func linked(t *store.Task) *store.Result {
	n, _ := strconv.Atoi(filepath.Base(t.Key))
	p := bulky(t)
	for _, next := range []int{0, 2*n + 1, 2*n + 2} {
		if next < crashPages {
			p.Next = append(p.Next, storetest.Task("h"+strconv.Itoa(next%3), strconv.Itoa(next)))
		}
	}
	return p
}

// TestChild is the process that the other tests start. For each page it prints
// how many are committed, and it ends only when its standard input does.
func TestChild(t *testing.T) {
	path := os.Getenv("STORE_CHILD")
	if path == "" {
		t.Skip("not a child process")
	}
	if os.Getenv("STORE_CHILD_FULL") != "" {
		require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 500_000, Max: 500_000}))
	}
	c := storetest.Start(t, sqlite.New(path), store.Job{Version: "1"})
	defer c.Close()
	c.Seed(storetest.Task("h0", "0"))
	c.Drain(func(t *store.Task) *store.Result {
		fmt.Println(c.Run.Tally.Done)
		return linked(t)
	})
	os.Stdout.Close()
	_, _ = io.Copy(io.Discard, os.Stdin)
}

func child(t *testing.T, path string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestChild$")
	cmd.Env = append(os.Environ(), "STORE_CHILD="+path)
	return cmd
}

func requireEachItemOnce(t *testing.T, path string) {
	c := storetest.Start(t, sqlite.New(path), store.Job{Version: "1"})
	c.True(c.Run.Resumed)
	c.Drain(linked)
	distinct := map[string]bool{}
	for _, item := range c.Items(0) {
		c.False(distinct[item])
		distinct[item] = true
	}
	c.Len(distinct, crashPages)
	c.EqualValues(crashPages, c.Run.Tally.Items)
	c.Close()
	requireAlone(t, path)
}

func TestAKilledProcessLosesNoCommitAndHoldsNoLock(t *testing.T) {
	path, random := filepath.Join(t.TempDir(), "job.trawl"), rand.New(rand.NewPCG(1, 2))
	for round := range 5 {
		cmd := child(t, path)
		stdout, err := cmd.StdoutPipe()
		require.NoError(t, err)
		_, err = cmd.StdinPipe()
		require.NoError(t, err)
		require.NoError(t, cmd.Start())
		var committed int64
		for lines, n := bufio.NewScanner(stdout), 2+random.IntN(30); n > 0 && lines.Scan(); n-- {
			committed, _ = strconv.ParseInt(lines.Text(), 10, 64)
		}
		if round == 0 {
			_, err = sqlite.New(path).Open(t.Context(), store.Job{})
			require.ErrorContains(t, err, "in use")
		}
		require.NoError(t, cmd.Process.Kill())
		require.ErrorContains(t, cmd.Wait(), "killed")

		if round%2 == 1 { // the other rounds leave recovery to the next crawl
			ledger, err := sqlite.OpenLedger(path)
			require.NoError(t, err)
			require.GreaterOrEqual(t, ledger.Summary().Run.Done, committed)
			require.NoError(t, ledger.Close())
		}
	}
	requireEachItemOnce(t, path)
}

func TestAWriteThatTheSystemRefusesIsACleanError(t *testing.T) {
	path := filepath.Join(t.TempDir(), "job.trawl")
	cmd := child(t, path)
	cmd.Env = append(cmd.Env, "STORE_CHILD_FULL=1")
	out, err := cmd.Output()
	require.Error(t, err)
	require.Contains(t, string(out), "the disk is full or cannot be written")
	requireEachItemOnce(t, path)
}
