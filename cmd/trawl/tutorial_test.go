//go:build unix

package main

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A step is a command of the tutorial, with what is typed into it and what it shows.
type step struct{ command, typed, shown string }

// steps reads the console blocks. A YAML block becomes a command that writes the
// file named on its first line.
func steps(page string) (all []*step) {
	prompt := regexp.MustCompile(`^trawl( \w+)?> `)
	for _, block := range regexp.MustCompile("(?s)```(console|yaml)\n(.*?)```").FindAllStringSubmatch(page, -1) {
		if block[1] == "yaml" {
			all = append(all, &step{command: "cat > " + strings.Fields(block[2])[1], typed: block[2]})
			continue
		}
		for line := range strings.Lines(strings.ReplaceAll(block[2], "\\\n", "")) {
			if command, ok := strings.CutPrefix(line, "$ "); ok {
				all = append(all, &step{command: strings.TrimSpace(command)})
			} else if last := all[len(all)-1]; prompt.MatchString(line) {
				last.typed += prompt.ReplaceAllString(line, "")
			} else {
				last.shown += line
			}
		}
	}
	return all
}

// pattern matches shown output, with anything for a … and any time for a time.
func pattern(shown string) string {
	text := regexp.MustCompile(`in \d\\\.\ds`).ReplaceAllString(regexp.QuoteMeta(shown), `in \S+`)
	return "^" + strings.NewReplacer("\n…\n", "\n(?s:.*)", "…", ".*").Replace(text) + "$"
}

func TestTutorial(t *testing.T) {
	t.Parallel()
	checkout, err := filepath.Abs("../..")
	require.NoError(t, err)
	page := read(t, filepath.Join(checkout, "docs", "tutorial.md"))

	require.Equal(t, "trawl demo --serve", steps(page)[0].command)
	demo := child(t, "demo", "--serve", "--port", "0") // the reader may have the shop up
	stderr, err := demo.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, demo.Start())
	t.Cleanup(func() { _ = demo.Wait() }) // the test's context kills it
	greeting, err := bufio.NewReader(stderr).ReadString('\n')
	require.NoError(t, err)
	address := regexp.MustCompile(`127\.0\.0\.1:\d+`).FindString(greeting)
	all := steps(strings.NewReplacer(fmt.Sprint("127.0.0.1:", demoPort), address, "~/trawl", shellQuote(checkout)).Replace(page))
	require.Regexp(t, pattern(all[0].shown), greeting)
	require.NotContains(t, strings.ReplaceAll(page, fmt.Sprint("127.0.0.1:", demoPort), ""), "127.0.0.1")

	// One script, so that cd and $? work as they do for the reader.
	script := "trawl() { " + shellQuote(demo.Path) + ` "$@"; }` + "\n"
	for _, s := range all[1:] {
		script += fmt.Sprintf("{ %s; } <<'END'\n%sEND\nstatus=$?; echo '==='; (exit $status)\n", s.command, s.typed)
	}
	sh := exec.CommandContext(t.Context(), "sh", "-c", script)
	sh.Dir = t.TempDir()
	sh.Env = append(os.Environ(), "TRAWL_TEST_CHILD=1", "GORACE=atexit_sleep_ms=0", "GOPROXY=off", "GOFLAGS=", "GOWORK=off")
	out, err := sh.CombinedOutput()
	require.NoError(t, err, string(out))
	outputs := strings.Split(string(out), "===\n")
	require.Len(t, outputs, len(all))
	for i, s := range all[1:] {
		assert.Regexp(t, pattern(s.shown), outputs[i], s.command)
	}
	assert.Contains(t, read(t, filepath.Join(sh.Dir, "shop", "products.csv")), "Sage Kettle,49\n")
}
