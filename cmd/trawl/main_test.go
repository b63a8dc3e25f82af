package main

import (
	"bytes"
	"encoding/csv"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/internal/shop"
)

// With TRAWL_TEST_CHILD set, the test binary is the command.
func TestMain(m *testing.M) {
	if os.Getenv("TRAWL_TEST_CHILD") != "" {
		main()
	}
	os.Exit(m.Run())
}

// child returns the command as a process of its own.
func child(t *testing.T, args ...string) *exec.Cmd {
	self, err := os.Executable()
	require.NoError(t, err)
	cmd := exec.CommandContext(t.Context(), self, args...)
	cmd.Env = append(os.Environ(), "TRAWL_TEST_CHILD=1", "GORACE=atexit_sleep_ms=0")
	return cmd
}

type result struct {
	status         int
	stdout, stderr string
}

// call runs the command in this process.
func call(t *testing.T, args ...string) result {
	var stdout, stderr bytes.Buffer
	status := run(t.Context(), args, strings.NewReader(""), &stdout, &stderr)
	return result{status, stdout.String(), stderr.String()}
}

// expect is call for a command that must end with the given status.
func expect(t *testing.T, status int, args ...string) result {
	t.Helper()
	r := call(t, args...)
	require.Equal(t, status, r.status, r.stderr)
	return r
}

// serve starts a site, and moves the test to an empty folder.
func serve(t *testing.T, handler http.HandlerFunc) string {
	t.Chdir(t.TempDir())
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func serveShop(t *testing.T) string { return serve(t, shop.Handler().ServeHTTP) }

func write(t *testing.T, path, text string) {
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
}

func read(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

// rows returns a CSV file's rows below its header.
func rows(t *testing.T, path string) [][]string {
	all, err := csv.NewReader(strings.NewReader(read(t, path))).ReadAll()
	require.NoError(t, err)
	return all[1:]
}
