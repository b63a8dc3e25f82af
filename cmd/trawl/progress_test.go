package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl"
)

// fakeTerminal is a terminal of 80 columns that writes to a file.
func fakeTerminal(t *testing.T) (_ *terminal, written func() string) {
	f, err := os.Create(filepath.Join(t.TempDir(), "screen"))
	require.NoError(t, err)
	t.Cleanup(func() { f.Close() })
	return &terminal{screen: &screen{}, file: f, escapes: true}, func() string { return read(t, f.Name()) }
}

// crawlAt tells p of ten pages a second for so many seconds, and returns its last line.
func crawlAt(p *progress, seconds, doneBefore int, queued func(done int) int) (parts []part) {
	p.began = time.Unix(1e9, 0)
	for s := 1; s <= seconds; s++ {
		done := doneBefore + 10*s
		p.observe(trawl.Event{Totals: trawl.Totals{Began: p.began, Resumed: doneBefore > 0, Done: done, Items: 120 * s, Queued: queued(done), Bytes: 5e6}})
		parts = p.parts(p.began.Add(time.Duration(s) * time.Second))
	}
	return parts
}

func TestTimeLeftIsShownOnlyWhereItCanBeKnown(t *testing.T) {
	closed, growing := func(done int) int { return 1000 - done }, func(done int) int { return done }
	line := func(p *progress, before int, queued func(int) int) string {
		return fit(crawlAt(p, 10, before, queued), 200, nil)
	}
	assert.Equal(t, "100 pages, 1,200 items, 900 queued, 10 pages/s, 5.0 MB, 10s, 1m30s left", line(&progress{}, 0, closed))
	assert.Contains(t, line(&progress{}, 500, closed), "10 pages/s, 5.0 MB, 10s, 40s left", "a resumed run")
	assert.NotContains(t, line(&progress{}, 0, growing), "left")
	assert.NotContains(t, line(&progress{}, 0, func(done int) int { return 4096 - done }), "left", "more seeds may be unread")
	assert.Contains(t, line(&progress{maxPages: 300}, 0, growing), "20s left")
	assert.Contains(t, line(&progress{maxTime: time.Minute}, 0, closed), "50s left")
}

func TestTheLineFitsEveryWidth(t *testing.T) {
	parts := func() []part { return crawlAt(&progress{}, 10, 0, func(done int) int { return 1000 - done }) }
	for width := range 100 {
		assert.LessOrEqual(t, len(fit(parts(), width, nil)), width)
	}
	assert.Equal(t, "100 pages, 1,200 items, 1m30s left", fit(parts(), 39, nil))
}

func TestElsewhereAPlainLineComesNowAndThen(t *testing.T) {
	for seconds, lines := range map[time.Duration]int{20: 0, 70: 2} {
		synctest.Test(t, func(t *testing.T) {
			var p progress
			var out strings.Builder
			stop := p.show(&out, true)
			p.observe(trawl.Event{Totals: trawl.Totals{Began: time.Now(), Done: 3, Failed: 1}})
			time.Sleep(seconds * time.Second)
			stop()
			assert.Equal(t, lines, strings.Count(out.String(), "3 pages, 0 items, 1 failed"))
			assert.NotRegexp(t, "[\r\x1b]", out.String())
		})
	}
}

func TestTheLiveLineGivesWayAndIsCleared(t *testing.T) {
	for noColor, pages := range map[string]string{"": "\x1b[1m0 pages\x1b[0m", "1": "0 pages"} {
		t.Setenv("NO_COLOR", noColor)
		screen, written := fakeTerminal(t)
		synctest.Test(t, func(*testing.T) {
			stop := new(progress).show(screen, true)
			time.Sleep(redrawEvery + 1)
			fmt.Fprint(screen, "an ")
			fmt.Fprintln(screen, "item")
			time.Sleep(redrawEvery)
			stop()
		})
		status, _, _ := strings.Cut(written(), "\x1b[J\r")
		assert.True(t, strings.HasPrefix(status, "\r"+pages+", "), "%q", status)
		assert.Equal(t, status+"\x1b[J\r\r\x1b[Jan item\n"+status+"\x1b[J\r"+status+"\x1b[J\r\r\x1b[J\r", written())
	}
}

func TestScrapedTextCannotDriveATerminal(t *testing.T) {
	const text = "a\u009b2J\u009d0;x\u009c\x7f\u202e é"
	screen, written := fakeTerminal(t)
	for _, b := range []byte(`"` + text + "\"\n") { // even if a write ends within a character
		_, err := screen.Write([]byte{b})
		require.NoError(t, err)
	}
	assert.Equal(t, `"a\u009b2J\u009d0;x\u009c\u007f\u202e é"`+"\n", written())
	var back string
	require.NoError(t, json.Unmarshal([]byte(written()), &back))
	assert.Equal(t, text, back)

	screen, written = fakeTerminal(t)
	fmt.Fprint(screen, "\x1b[2J\r\n\x9b\rlast")
	endLine(screen)
	assert.Equal(t, "\\u001b[2J\n\uFFFD\\u000dlast\n", written())
}

func BenchmarkProgressEvent(b *testing.B) {
	var p progress
	for b.Loop() {
		p.observe(trawl.Event{})
	}
}
