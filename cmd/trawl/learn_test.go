package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestLearnSendsTheBodyAndKeepsItInTheJob(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); r.Method != http.MethodPost || string(body) != "q=tea" {
			http.NotFound(w, r)
			return
		}
		fmt.Fprint(w, `<!doctype html><title>Search</title><h1>Green tea</h1>`)
	}))
	defer server.Close()
	file := filepath.Join(t.TempDir(), "job.yaml")
	expect(t, exitComplete, "learn", server.URL+"/search", "-d", "q=tea", "-e", "name=Green tea", "-o", file)
	assert.JSONEq(t, `{"name":"Green tea"}`, expect(t, exitComplete, "run", file, "--no-state").stdout)
}

func TestPathsOnTheCommandLineStartFromTheWorkingDirectory(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.Mkdir("jobs", 0o777))
	for file, name := range map[string]string{"a.html": "Green tea", "b.html": "Black tea", "jobs/a.html": "Other", "jobs/b.html": "Other"} {
		write(t, file, `<!doctype html><h1>`+name+`</h1>`)
	}
	expect(t, exitComplete, "learn", "a.html", "-e", "name=Green tea", "-o", "jobs/tea.yaml")
	assert.JSONEq(t, `{"name":"Green tea"}`, expect(t, exitComplete, "run", "jobs/tea.yaml", "--no-state").stdout)
	assert.JSONEq(t, `{"name":"Black tea"}`, expect(t, exitComplete, "run", "jobs/tea.yaml", "b.html", "--no-state").stdout)
	assert.Contains(t, expect(t, exitComplete, "fetch", "b.html", "--job-file", "jobs/tea.yaml").stdout, "Black tea")
}
