package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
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
