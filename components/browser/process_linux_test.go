package browser_test

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/browser"
	"github.com/trawl/trawl/components/sender"
	"github.com/trawl/trawl/internal/shop"
)

// ownTemp gives the test's browsers a folder, by which their processes are known.
// Its name is short, as the path of Chromium's socket must be.
func ownTemp(t testing.TB) string {
	dir, err := os.MkdirTemp("", "t")
	require.NoError(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	t.Setenv("TMPDIR", dir)
	return dir
}

// processes returns those whose command lines hold text.
func processes(text string) (pids []int) {
	files, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, file := range files {
		if line, _ := os.ReadFile(file); bytes.Contains(line, []byte(text)) {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(file)))
			pids = append(pids, pid)
		}
	}
	return pids
}

func signalBrowser(dir string, signal syscall.Signal) {
	for _, pid := range processes("--user-data-dir=" + dir + "/") {
		_ = syscall.Kill(pid, signal)
	}
}

func assertNothingLeft(t *testing.T, dir string) {
	assert.EventuallyWithT(t, func(t *assert.CollectT) {
		left, _ := os.ReadDir(dir)
		assert.Empty(t, left)
		assert.Empty(t, processes(dir+"/"))
	}, time.Minute, 50*time.Millisecond)
}

func TestACrashedBrowserIsReplacedAndCloseLeavesNothing(t *testing.T) {
	dir := ownTemp(t)
	s := newSite(t, map[string]string{"/{$}": drawing(`show(await get("/data"))`)})
	var once sync.Once
	s.HandleFunc("/data", func(w http.ResponseWriter, _ *http.Request) {
		once.Do(func() { signalBrowser(dir, syscall.SIGKILL) })
		fmt.Fprint(w, "data")
	})
	r := newRig(t, sender.HTTP(nil), browser.Options{})
	require.ErrorIs(t, r.fail(s.URL), components.ErrRetry)
	assert.Equal(t, []string{"data"}, texts(r.get(s.URL), "p"))
	assert.Contains(t, r.warned(), "was replaced")
	require.NoError(t, r.Close())
	assertNothingLeft(t, dir)
}

func TestAHungBrowserIsEnded(t *testing.T) {
	dir := ownTemp(t)
	s := newSite(t, map[string]string{"/{$}": drawing(`await get("/data"); for (;;);`)})
	s.HandleFunc("/data", func(http.ResponseWriter, *http.Request) { signalBrowser(dir, syscall.SIGSTOP) })
	r := newRig(t, sender.HTTP(nil), browser.Options{Timeout: time.Second})
	for try := 0; try < 3 && s.count("/data") == 0; try++ {
		require.ErrorIs(t, r.fail(s.URL), components.ErrRetry)
	}
	if s.count("/data") == 0 {
		t.Skip("the machine was too busy to reach the hang in time")
	}
	assertNothingLeft(t, dir)
}

func TestAKilledProgramLeavesNothing(t *testing.T) {
	if url := os.Getenv("TRAWL_TEST_RENDER"); url != "" {
		newRig(t, sender.HTTP(nil), browser.Options{}).get(url)
		fmt.Println("drawn")
		_, _ = io.ReadAll(os.Stdin)
		return
	}
	dir := ownTemp(t)
	newRig(t, sender.HTTP(nil), browser.Options{}) // skips where there is no browser
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), "TRAWL_TEST_RENDER="+newSite(t, map[string]string{"/": drawing(`show(1)`)}).URL)
	_, err := child.StdinPipe()
	require.NoError(t, err)
	out, err := child.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, child.Start())
	line, _ := bufio.NewReader(out).ReadString('\n')
	assert.Equal(t, "drawn\n", line)
	assert.NotEmpty(t, processes(dir+"/"))
	require.NoError(t, child.Process.Kill())
	_ = child.Wait()
	assertNothingLeft(t, dir)
}

// BenchmarkRender renders the shop's deals in four tabs, and logs the memory in
// use after each hundred pages.
func BenchmarkRender(b *testing.B) {
	dir := ownTemp(b)
	url, stop, err := shop.Start("127.0.0.1:0")
	require.NoError(b, err)
	defer stop()
	r := newRig(b, sender.HTTP(nil), browser.Options{})
	for done := 0; done < b.N; done += 100 {
		var next atomic.Int64
		var tabs sync.WaitGroup
		for range 4 {
			tabs.Go(func() {
				for next.Add(1) <= int64(min(100, b.N-done)) {
					resp, err := r.send(&components.Request{URL: url + "/deals"})
					if assert.NoError(b, err) {
						assert.Len(b, texts(resp, "article"), 8)
					}
				}
			})
		}
		tabs.Wait()
		b.StopTimer()
		var ours runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&ours)
		b.Logf("%d pages: heap %.1f MiB, %d goroutines, Chromium %d MiB", min(done+100, b.N), float64(ours.HeapAlloc)/(1<<20), runtime.NumGoroutine(), privateKiB(dir)>>10)
		b.StartTimer()
	}
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "pages/s")
}

// privateKiB sums the browser's shares of memory that is not backed by files.
func privateKiB(dir string) (total int) {
	for _, pid := range processes(dir + "/") {
		rollup, _ := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", pid))
		_, rest, _ := bytes.Cut(rollup, []byte("Pss_Anon:"))
		var kib int
		_, _ = fmt.Sscan(string(rest), &kib)
		total += kib
	}
	return total
}
