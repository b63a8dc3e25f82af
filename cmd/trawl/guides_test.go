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

	"github.com/trawl/trawl/internal/testkit/pgtest"
)

// A step is a command of a guide, with what is typed into it and what it shows.
type step struct{ command, typed, shown string }

// steps reads the console blocks. A YAML block that names a file in a first line
// of comment becomes a command that writes it.
func steps(page string) (all []*step) {
	prompt := regexp.MustCompile(`^trawl( \w+)?> `)
	for _, block := range regexp.MustCompile("(?s)```(console|yaml)\n(.*?)```").FindAllStringSubmatch(page, -1) {
		if block[1] == "yaml" {
			if named, ok := strings.CutPrefix(block[2], "# "); ok {
				all = append(all, &step{command: "cat > " + strings.Fields(named)[0], typed: block[2]})
			}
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
	text = regexp.MustCompile(`(?m)^…\n`).ReplaceAllString(text, "(?s:.*)")
	return "^" + strings.ReplaceAll(text, "…", ".*") + "$"
}

// Each guide is followed in a new folder, with a shop of its own.
func TestGuides(t *testing.T) {
	t.Parallel()
	checkout, err := filepath.Abs("../..")
	require.NoError(t, err)
	paths, _ := filepath.Glob(filepath.Join(checkout, "docs", "guides", "*.md"))
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			page, documented := read(t, path), fmt.Sprint("127.0.0.1:", demoPort)
			require.NotContains(t, strings.ReplaceAll(page, documented, ""), "127.0.0.1")
			if database := "postgres://trawl@db.example/crawls"; strings.Contains(page, database) {
				page = strings.ReplaceAll(page, database, shellQuote(pgtest.Start(t).URL(t)))
			}
			greeting := startDemo(t)
			address := regexp.MustCompile(`127\.0\.0\.1:\d+`).FindString(greeting)
			all := steps(strings.NewReplacer(documented, address, "~/trawl", shellQuote(checkout)).Replace(page))
			require.NotEmpty(t, all)
			if all[0].command == "trawl demo --serve" {
				require.Regexp(t, pattern(all[0].shown), greeting)
				all = all[1:]
			}
			follow(t, all)
		})
	}
}

// startDemo serves the shop on any port, since the reader may have it up, and
// returns the line that gives its address.
func startDemo(t *testing.T) string {
	demo := child(t, "demo", "--serve", "--port", "0")
	stderr, err := demo.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, demo.Start())
	t.Cleanup(func() { _ = demo.Wait() }) // the test's context kills it
	greeting, err := bufio.NewReader(stderr).ReadString('\n')
	require.NoError(t, err)
	return greeting
}

// follow runs the steps as one script, so that cd and $? work as they do for the reader.
func follow(t *testing.T, all []*step) {
	script := "trawl() { " + shellQuote(child(t).Path) + ` "$@"; }` + "\n"
	for _, s := range all {
		script += fmt.Sprintf("{ %s; } <<'END'\n%sEND\nstatus=$?; echo '==='; (exit $status)\n", s.command, s.typed)
	}
	sh := exec.CommandContext(t.Context(), "sh", "-c", script+"exit 0") // a guide may show a failure
	sh.Dir = t.TempDir()
	sh.Env = append(os.Environ(), "TRAWL_TEST_CHILD=1", "GORACE=atexit_sleep_ms=0", "GOPROXY=off", "GOWORK=off")
	out, err := sh.CombinedOutput()
	require.NoError(t, err, string(out))
	outputs := strings.Split(string(out), "===\n")
	require.Len(t, outputs, len(all)+1)
	for i, s := range all {
		assert.Regexp(t, pattern(s.shown), outputs[i], s.command)
	}
}
