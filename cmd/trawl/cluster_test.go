package main

import (
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/internal/testkit/pgtest"
)

func TestAJobInACluster(t *testing.T) {
	database := pgtest.Start(t).URL(t)
	var night atomic.Int64
	site := serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		switch name := r.URL.Path; {
		case name == "/":
			for n := range 8 {
				fmt.Fprintf(w, `<a href="/p%d">x</a>`, n)
			}
			fmt.Fprint(w, `<a href="/gone">x</a>`)
		case name == "/p3":
			fmt.Fprintf(w, `<p><b>%s</b><i>%d</i><img src="/files%s.png">`, name, night.Load(), name)
		case strings.HasPrefix(name, "/p"):
			fmt.Fprintf(w, `<p><b>%s</b><i>5</i><img src="/files%s.png">`, name, name)
		case strings.HasPrefix(name, "/files"):
			w.Header().Set("Content-Type", "image/png")
			fmt.Fprint(w, name)
		default:
			http.NotFound(w, r)
		}
	})
	cluster := []string{"--cluster", database, "--job", "shop"}
	in := func(args ...string) []string { return slices.Concat(args, cluster) }
	twoWorkers := func(status int, more ...string) {
		var workers sync.WaitGroup
		for _, name := range []string{"a", "b"} {
			workers.Go(func() {
				r := call(t, slices.Concat(in("crawl", site, "--each", "p", "-f", "name=b", "-f", "price:int=i", "-f", "image:url=img::attr(src)",
					"--key", "name", "--delay", "0", "--download", "image=files", "-o", name+".csv"), more)...)
				assert.Equal(t, status, r.status, r.stderr)
				assert.NotContains(t, r.stderr, pgtest.Password)
			})
		}
		workers.Wait()
	}

	twoWorkers(exitComplete)
	assert.Len(t, rows(t, "a.csv"), 8)
	assert.Equal(t, read(t, "a.csv"), read(t, "b.csv"))
	for _, row := range rows(t, "a.csv") {
		assert.Contains(t, read(t, filepath.FromSlash(row[3])), row[0])
	}

	night.Store(1)
	twoWorkers(exitComplete, "--changes", database)
	conn, err := pgx.Connect(t.Context(), database)
	require.NoError(t, err)
	defer conn.Close(t.Context())
	found, _ := conn.Query(t.Context(), `SELECT change || ' ' || name FROM changes`)
	changes, err := pgx.CollectRows(found, pgx.RowTo[string])
	require.NoError(t, err)
	assert.Equal(t, []string{"changed /p3"}, changes)

	expect(t, exitComplete, in("export", "-o", "all.csv")...)
	assert.Equal(t, read(t, "a.csv"), read(t, "all.csv"))
	assert.Contains(t, expect(t, exitComplete, in("report")...).stdout, site+"/gone")
	assert.Contains(t, expect(t, exitComplete, in("report", "--why", site+"/p3")...).stdout, "done with 1 item")
	assert.Contains(t, expect(t, exitComplete, in("report", "--json")...).stdout, `"done":9,"skipped":0,"broken":1,"failed":0,"items":8`)
	expect(t, exitComplete, in("report", "-o", "report.html")...)

	night.Store(2)
	twoWorkers(exitCheck, "--min-items", "9")
	assert.Equal(t, read(t, "all.csv"), read(t, "a.csv"))

	expect(t, exitComplete, in("delete")...)
	assert.Contains(t, expect(t, exitImpossible, in("report")...).stderr, "no such job")
}

func TestSettingsForNATSNameTheUpgrade(t *testing.T) {
	site := serve(t, http.NotFound)
	write(t, "job.yaml", "urls: "+site+"\nreplicas: 3")
	for _, args := range [][]string{
		{"scrape", site, "--cluster", "nats://me:hush@127.0.0.1:1", "--job", "a"},
		{"export", "--cluster", "tls://127.0.0.1:1", "--job", "a"},
		{"report", "--cluster-creds", "a.creds"},
		{"run", "job.yaml"},
	} {
		r := expect(t, exitUsage, args...)
		assert.Contains(t, r.stderr, "trawl-from-nats")
		assert.NotContains(t, r.stderr, "hush")
	}
}
