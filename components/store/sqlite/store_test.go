package sqlite_test

import (
	"bytes"
	"crypto/rand"
	"database/sql"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components/store/sqlite"
	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/engine/store/storetest"
)

func TestConformance(t *testing.T) {
	storetest.Run(t, storetest.Subject{Durable: true, New: func(t *testing.T) store.Store {
		return sqlite.New(filepath.Join(t.TempDir(), "job.trawl"))
	}})
}

// start opens a new store, which is closed when the test ends.
func start(t *testing.T) (c *storetest.Crawl, path string) {
	path = filepath.Join(t.TempDir(), "job.trawl")
	c = storetest.Start(t, sqlite.New(path), store.Job{Version: "1"})
	t.Cleanup(c.Close)
	return c, path
}

func tasks(n int) (all []*store.Task) {
	for i := range n {
		all = append(all, storetest.Task("a", strconv.Itoa(i)))
	}
	return all
}

// noise returns text that does not compress.
func noise(size int) string {
	var b strings.Builder
	for b.Len() < size {
		b.WriteString(rand.Text())
	}
	return b.String()
}

func bulky(t *store.Task) *store.Result {
	p := storetest.Done(t, t.Key+noise(500))
	p.Cached = &store.CachedPage{ETag: "tag", Output: make([]byte, 500)}
	return p
}

func contents(t *testing.T, path string) []byte {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return data
}

func requireAlone(t *testing.T, path string) {
	files, err := os.ReadDir(filepath.Dir(path))
	require.NoError(t, err)
	require.Len(t, files, 1)
	require.Equal(t, filepath.Base(path), files[0].Name())
}

func TestItIsOnePrivateFileWhateverItsName(t *testing.T) {
	name := "a b#%41&é.trawl"
	if runtime.GOOS != "windows" {
		name += "?mode=memory"
	}
	path := filepath.Join(t.TempDir(), "new", name)
	s := sqlite.New(path)
	require.NoDirExists(t, filepath.Dir(path))
	c := storetest.Start(t, s, store.Job{Name: "caf\xe9"})
	c.Seed(tasks(1)...)
	c.Drain(bulky)
	c.Reopen()
	c.True(c.Run.Resumed)
	c.Close()
	requireAlone(t, path)
	if info, err := os.Stat(path); runtime.GOOS != "windows" {
		c.NoError(err)
		c.Equal(fs.FileMode(0o600), info.Mode())
	}
}

func TestASecondUserIsRefused(t *testing.T) {
	c, path := start(t)
	for range 2 { // on a new file, and on an old one
		_, err := sqlite.New(path).Open(t.Context(), store.Job{Fresh: true})
		c.ErrorContains(err, "in use")
		_, err = sqlite.OpenLedger(path)
		c.ErrorContains(err, "in use")
		_, err = c.Store.Open(t.Context(), c.Job)
		c.ErrorContains(err, "in use")
		c.Seed(tasks(1)...)
		c.Reopen()
	}
}

func execute(t *testing.T, path, statements string) {
	db, err := sql.Open("sqlite", path)
	require.NoError(t, err)
	defer db.Close()
	_, err = db.Exec(statements)
	require.NoError(t, err)
}

func TestABadFileIsNamedAndLeftAlone(t *testing.T) {
	c, path := start(t)
	c.Seed(tasks(100)...)
	c.Drain(bulky)
	c.Finish(true)
	c.Close()
	good := contents(t, path)
	overwritten := func(at int, with []byte) []byte {
		data := bytes.Clone(good)
		copy(data[at:], with)
		return data
	}
	for name, test := range map[string]struct {
		data      []byte
		sql, want string
	}{
		"one byte":         {data: []byte("\n"), want: "not a trawl store"},
		"text":             {data: bytes.Repeat([]byte("url,title\n"), 500), want: "not a trawl store"},
		"another database": {sql: `CREATE TABLE books (title)`, want: "not a trawl store"},
		"newer":            {data: good, sql: `PRAGMA user_version=99`, want: "format 99, from a newer trawl"},
		"cut short":        {data: good[:len(good)/2], want: "damaged"},
		"a zeroed page":    {data: overwritten(2*4096, make([]byte, 4096)), want: "damaged"},
		"a changed item":   {data: good, sql: `UPDATE items SET data = unhex('21' || substr(hex(data), 3))`, want: "damaged"},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "job.trawl")
			require.NoError(t, os.WriteFile(path, test.data, 0o600))
			if test.sql != "" {
				execute(t, path, test.sql)
			}
			before := contents(t, path)
			_, err := sqlite.New(path).Open(t.Context(), store.Job{Fresh: true})
			require.ErrorContains(t, err, test.want)
			require.ErrorContains(t, err, path)
			require.True(t, bytes.Equal(before, contents(t, path)))
			requireAlone(t, path)
		})
	}
}

func TestRetryingNeedsARunOfTheSameJob(t *testing.T) {
	path := filepath.Join(t.TempDir(), "job.trawl")
	_, err := sqlite.New(path).Open(t.Context(), store.Job{RetryFailed: true})
	require.ErrorContains(t, err, "holds no run")
	require.NoFileExists(t, path)

	c := storetest.Start(t, sqlite.New(path), store.Job{})
	c.Finish(true)
	c.Close()
	_, err = c.Store.Open(t.Context(), store.Job{RetryFailed: true, Version: "2"})
	c.ErrorIs(err, sqlite.ErrOtherJob)
}

func TestAFullDiskCommitsNothingAndTheJobResumes(t *testing.T) {
	c, _ := start(t)
	c.Seed(tasks(200)...)
	c.Store.(*sqlite.Store).LimitPages("1")
	c.Claim(1)
	var pages []*store.Result
	for _, task := range c.Take("a", 200) {
		pages = append(pages, bulky(task))
	}
	_, err := c.Store.Commit(t.Context(), &store.Batch{Results: pages})
	c.ErrorContains(err, "the disk is full")
	c.Zero(c.Run.Tally.Done)
	c.Error(c.Store.Finish(t.Context(), true))

	c.Reopen()
	c.Drain(bulky)
	c.Len(c.Items(0), 200)
}

func TestAPageCannotBeCommittedTwice(t *testing.T) {
	c, _ := start(t)
	c.Seed(tasks(1)...)
	c.Claim(1)
	page := bulky(c.Take("a", 1)[0])
	c.Commit(page)
	_, err := c.Store.Commit(t.Context(), &store.Batch{Results: []*store.Result{page}})
	c.ErrorContains(err, "known already")
	c.Reopen()
	c.Len(c.Items(0), 1)
}

func TestKeysStaySeenOnceTheyLeaveMemory(t *testing.T) {
	c, _ := start(t)
	c.Store.(*sqlite.Store).MergeAt(100)
	c.Seed(tasks(150)...)
	c.Claim(1)
	c.Commit(storetest.Redirected(c.Take("a", 1)[0], storetest.Task("a", "moved")))
	for _, known := range []int{150, 160} {
		again := tasks(known + 10)
		c.Equal(again[known:], c.Seed(again...).Queued)
		c.Reopen()
	}
	c.Claim(1)
	for _, kept := range []int{1, 0} {
		c.Store.(*sqlite.Store).MergeAt(1)
		page := storetest.Done(c.Take("a", 1)[0], "item")
		page.Items[0].Keys = []string{"key"}
		c.Len(c.Commit(page)[0].Items, kept)
		c.Len(c.CommitBadSeeds("bad"), kept)
	}
	back := storetest.Task("a", "0")
	back.Hops = 1
	c.Len(c.Seed(back).Queued, 1, "the later mark counts")
}

func TestLargeItemsSpanRows(t *testing.T) {
	c, _ := start(t)
	items := []string{strings.Repeat("a", 200_000), strings.Repeat("b", 200_000), "c", strings.Repeat("d", 300_000)}
	c.Seed(tasks(1)...)
	c.Drain(func(t *store.Task) *store.Result { return storetest.Done(t, items...) })
	for skip := range len(items) + 1 {
		c.Equal(items[skip:], c.Items(int64(skip)))
	}
}

func TestTheFileDoesNotGrowRunAfterRun(t *testing.T) {
	c, path := start(t)
	var sizes []int
	for run := range 7 {
		c.Seed(tasks(100)...)
		c.Drain(bulky)
		c.Finish(run != 3)
		c.Close()
		sizes = append(sizes, len(contents(t, path)))
		c.Open(c.Job)
	}
	c.InEpsilon(sizes[1], sizes[6], 0.03, sizes)
}
