//go:build unix

package main

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/internal/pgtest"
)

func TestWorkersShareAJobThatIsThenReportedExportedAndDeleted(t *testing.T) {
	nats, err := server.NewServer(&server.Options{Host: "127.0.0.1", Port: -1, JetStream: true, StoreDir: t.TempDir(), NoSigs: true})
	require.NoError(t, err)
	nats.Start()
	defer nats.WaitForShutdown()
	defer nats.Shutdown()
	require.True(t, nats.ReadyForConnections(time.Minute))
	var asked sync.Map
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, again := asked.LoadOrStore(r.URL.Path, true)
		assert.False(t, again && r.URL.Path != "/robots.txt", r.URL.Path)
		fmt.Fprint(w, "<title>a page</title>")
	})
	with := func(args ...string) []string { return append(args, "--cluster", nats.ClientURL(), "--job", "pages") }

	database := pgtest.Start(t).URL(t)
	var workers sync.WaitGroup
	for range 2 {
		workers.Go(func() {
			r := call(t, with("scrape", url+"/[1-40]", "--delay", "20ms", "-o", database)...)
			assert.Equal(t, exitComplete, r.status, r.stderr)
			assert.Empty(t, r.stdout)
		})
	}
	workers.Wait()
	counts, err := query(t, "pgx", database, "SELECT count(*) || ' ' || count(DISTINCT url) FROM items")
	require.NoError(t, err)
	assert.Equal(t, strings.NewReader("40 40"), counts)
	assert.Contains(t, expect(t, exitComplete, with("report")...).stdout, "40 items from 40 pages")
	expect(t, exitComplete, with("export", "-o", "out.csv")...)
	assert.Len(t, rows(t, "out.csv"), 40)

	late := expect(t, exitComplete, with("scrape", url+"/[1-40]", "--delay", "20ms", "-o", database)...).stderr
	assert.Contains(t, late, "already finished, so nothing was fetched. To crawl it anew, add --fresh.")
	assert.Regexp(t, `Wrote postgres://[^@]*\n`, late)

	assert.Contains(t, expect(t, exitUsage, with("scrape", url, "--download", "url=files")...).stderr, "download")
	expect(t, exitComplete, with("delete")...)
	assert.Contains(t, expect(t, exitImpossible, with("report")...).stderr, "no such job")
}
