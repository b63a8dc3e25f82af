package main

import (
	"context"
	"fmt"
	"go/format"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestANewJobFileRuns(t *testing.T) {
	url := serveShop(t)
	expect(t, exitComplete, "new")
	text := strings.Replace(read(t, "job.yaml"), fmt.Sprint("http://127.0.0.1:", demoPort), url, 1)
	write(t, "job.yaml", text)
	expect(t, exitComplete, "run", "job.yaml", "--max-pages", "2", "--delay", "0")
	assert.Len(t, rows(t, "job.csv"), 24)

	assert.Contains(t, expect(t, exitUsage, "new", "job").stderr, "job.yaml exists")
	assert.Equal(t, text, read(t, "job.yaml"))

	expect(t, exitComplete, "new", "jobs/my #1", "--url", url+"/help/{care,returns}")
	expect(t, exitComplete, "run", "jobs/my #1.yaml", "--delay", "0")
	assert.Len(t, rows(t, "jobs/my #1.csv"), 2)
}

func TestTheCommentedSettingsOfANewJobFileAreValid(t *testing.T) {
	url := serveShop(t)
	t.Setenv("SHOP_PASSWORD", "x")
	expect(t, exitComplete, "new", "--url", url)
	write(t, "job.yaml", regexp.MustCompile(`(?m)^( *)# ( *(- |[a-z-]+:))`).ReplaceAllString(read(t, "job.yaml"), "$1$2"))
	require.NoError(t, os.Mkdir("empty", 0o777))
	told := expect(t, exitImpossible, "run", "job.yaml", "--cache", "empty", "--offline").stderr
	assert.Contains(t, told, "not cached")
}

// TestGuides builds, tests and runs the module.
func TestANewModuleNeedsItsSourceAndOverwritesNothing(t *testing.T) {
	checkout, err := filepath.Abs("../..")
	require.NoError(t, err)
	t.Chdir(t.TempDir())
	assert.Contains(t, expect(t, exitUsage, "new", "--go").stderr, "--checkout")
	assert.Contains(t, expect(t, exitUsage, "new", "--go", "--checkout", ".").stderr, "no go.mod")
	write(t, "main_test.go", "mine")
	assert.Contains(t, expect(t, exitUsage, "new", ".", "--go", "--checkout", checkout).stderr, "main_test.go exists")
	assert.Equal(t, map[string]string{"main_test.go": "mine"}, tree(t, "."))

	expect(t, exitComplete, "new", "My Shop", "--go", "--checkout", checkout)
	assert.Contains(t, read(t, "My Shop/go.mod"), "module example.com/my-shop\n")
	for _, path := range []string{"My Shop/main.go", "My Shop/main_test.go"} {
		tidy, err := format.Source([]byte(read(t, path)))
		require.NoError(t, err)
		assert.Equal(t, string(tidy), read(t, path))
	}
}

func TestEveryCommandHasExamplesAndCompletes(t *testing.T) {
	for _, cmd := range rootCommand().Commands() {
		assert.Contains(t, expect(t, exitComplete, cmd.Name(), "--help").stdout, "Examples:\n  trawl "+cmd.Name())
	}
	assert.Regexp(t, `^trawl version \d`, expect(t, exitComplete, "--version").stdout)
	for typed, want := range map[string]string{
		"crawl --scope ": "domain\n", "scrape -f hea": "header:\t", "run ": "yaml\n", "check ": "yaml\n", "fetch --job-file ": "yaml\n",
	} {
		assert.Contains(t, expect(t, exitComplete, strings.Split("__complete "+typed, " ")...).stdout, want, typed)
	}
}

func TestTheShopTakesAnotherPortIfItsOwnIsBusy(t *testing.T) {
	if taken, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", demoPort)); err == nil {
		defer taken.Close()
	} else {
		t.Skip("another program has the port, and may let go of it")
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	var told strings.Builder
	assert.Zero(t, run(ctx, []string{"demo", "--serve"}, nil, &told, &told))
	assert.Contains(t, told.String(), "is taken")
	assert.Contains(t, told.String(), "The practice shop is at")
}
