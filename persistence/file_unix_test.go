//go:build linux || darwin

package persistence_test

import (
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/persistence"
)

// child runs the calling test again in a process of its own, which it may
// limit or kill. It returns nil in that process.
func child(t *testing.T) *exec.Cmd {
	if os.Getenv("PERSISTENCE_CHILD") != "" {
		return nil
	}
	self, err := os.Executable()
	require.NoError(t, err)
	cmd := exec.CommandContext(t.Context(), self, "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), "PERSISTENCE_CHILD=1", "GORACE=atexit_sleep_ms=0")
	return cmd
}

func TestKilledRunsLeaveNoPile(t *testing.T) {
	p := persistence.JSONLines[int]("a.jsonl")
	if child(t) == nil {
		require.NoError(t, p.Persist(t.Context(), make([]int, 50_000)))
		require.NoError(t, syscall.Kill(os.Getpid(), syscall.SIGKILL))
		select {}
	}
	t.Chdir(t.TempDir())
	save(t, p, true, 1)
	for range 3 {
		require.ErrorContains(t, child(t).Run(), "killed")
	}
	entries, _ := os.ReadDir(".")
	assert.Len(t, entries, 2)
	assert.Equal(t, "1\n", tree(t)["a.jsonl"])
	save(t, p, true, 2)
	assert.Equal(t, map[string]string{"a.jsonl": "2\n"}, tree(t))
}

func TestFullDiskSparesTheOldOutput(t *testing.T) {
	outputs := []*persistence.Output[string]{
		persistence.CSV[string]("a.csv"), persistence.JSON[string]("a.json.gz"), persistence.XML[string]("a.xml"),
		persistence.Files[string]("out/{site}.csv", persistence.AsCSV(nil), nil),
		persistence.Files[string]("a.zip/{batch}.json", persistence.AsJSON(), &persistence.FilesOptions{Batch: 100}),
	}
	if cmd := child(t); cmd != nil {
		t.Chdir(t.TempDir())
		for _, p := range outputs {
			save(t, p, true, "old")
		}
		before := tree(t)
		out, err := child(t).CombinedOutput()
		require.NoError(t, err, "%s", out)
		assert.Equal(t, before, tree(t))
		return
	}
	var limit syscall.Rlimit
	require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 20_000, Max: limit.Max}))
	defer func() { _ = syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit) }()
	items := make([]string, 3000)
	for i := range items {
		items[i] = rand.Text()
	}
	for _, p := range outputs {
		_ = p.Persist(t.Context(), items) // some formats only find out at the end
		require.ErrorIs(t, p.Commit(t.Context()), syscall.EFBIG)
		require.NoError(t, p.Close())
		assert.Empty(t, p.Written())
	}
}

func TestThousandsOfSitesNeedFewHandles(t *testing.T) {
	if cmd := child(t); cmd != nil {
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", out)
		return
	}
	t.Chdir(t.TempDir())
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: 64, Max: 64}))
	var items []map[string]any
	for n := range 4000 {
		items = append(items, map[string]any{"site": fmt.Sprint("s", n%2000), "n": n})
	}
	save(t, persistence.Files[map[string]any]("{site}.csv", persistence.AsCSV(nil), nil), true, items...)
	files := tree(t)
	assert.Len(t, files, 2000)
	assert.Equal(t, "n,site\n7,s7\n2007,s7\n", files["s7.csv"])
}

func TestModeAndLinkAreKept(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.Mkdir("real", 0o777))
	require.NoError(t, os.Symlink("real/b.jsonl", "a.jsonl"))
	p := persistence.JSONLines[int]("a.jsonl")
	save(t, p, true, 1)
	require.NoError(t, os.Chmod("real/b.jsonl", 0o600))
	save(t, p, true, 2)
	save(t, p, false, 3)
	assert.Equal(t, map[string]string{"a.jsonl": "2\n", "real/b.jsonl": "2\n", "a.partial.jsonl": "3\n"}, tree(t))
	for _, path := range []string{"real/b.jsonl", "a.partial.jsonl"} {
		info, err := os.Stat(path)
		require.NoError(t, err)
		assert.EqualValues(t, 0o600, info.Mode())
	}
}

func TestPipeIsWrittenAndNotReplaced(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, syscall.Mkfifo("a.csv", 0o666))
	pipe, err := os.OpenFile("a.csv", os.O_RDONLY|syscall.O_NONBLOCK, 0)
	require.NoError(t, err)
	defer pipe.Close()
	save(t, persistence.CSV[int]("a.csv"), true, 1)
	data, err := io.ReadAll(pipe)
	require.NoError(t, err)
	assert.Equal(t, "value\n1\n", string(data))
}

func TestStandardOutputSentToAFileIsAppendedTo(t *testing.T) {
	if child(t) == nil {
		save(t, persistence.JSONLines[int]("/dev/stdout"), true, 1)
		return
	}
	t.Chdir(t.TempDir())
	log, err := os.Create("log")
	require.NoError(t, err)
	defer log.Close()
	_, _ = log.WriteString("before\n")
	cmd := child(t)
	cmd.Stdout = log
	require.NoError(t, cmd.Run())
	assert.Contains(t, tree(t)["log"], "before\n1\nPASS")
}
