//go:build unix

package main

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"database/sql"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components/store/ledger"
	"github.com/trawl/trawl/components/store/sqlite"
	"github.com/trawl/trawl/internal/testkit/pgtest"
)

// everyOutput returns a target of each kind, the files last.
func everyOutput(t *testing.T, server *pgtest.Server) []string {
	return []string{server.URL(t), "out.db", "parts/{batch}.tsv", "out.parquet", "out.xlsx", "out.zip", "out.jsonl.gz", "out.xml", "out.json", "out.csv"}
}

var itemID = regexp.MustCompile(`item-\d+-\d+`)

// itemsIn returns the ids of the items in an output, sorted.
func itemsIn(t *testing.T, target string) []string {
	var text bytes.Buffer
	take := func(r io.Reader, err error) {
		require.NoError(t, err)
		_, err = text.ReadFrom(r)
		require.NoError(t, err)
	}
	switch ext := filepath.Ext(target); {
	case strings.HasPrefix(target, "postgres"):
		take(query(t, "pgx", target, "SELECT string_agg(id, ' ') FROM items"))
	case ext == ".db":
		take(query(t, "sqlite", target, "SELECT group_concat(id, ' ') FROM items"))
	case ext == ".gz":
		take(gzip.NewReader(strings.NewReader(read(t, target))))
	case ext == ".zip" || ext == ".xlsx":
		archive, err := zip.OpenReader(target)
		require.NoError(t, err)
		defer archive.Close()
		for _, f := range archive.File {
			take(f.Open())
		}
	case ext == ".parquet":
		rows, err := parquet.ReadFile[struct {
			ID string `parquet:"id,optional"`
		}](target)
		require.NoError(t, err)
		for _, row := range rows {
			text.WriteString(row.ID + " ")
		}
	default:
		paths, _ := filepath.Glob(strings.ReplaceAll(target, "{batch}", "*"))
		for _, path := range paths {
			data, err := os.ReadFile(path)
			take(bytes.NewReader(data), err)
		}
	}
	return slices.Sorted(slices.Values(itemID.FindAllString(text.String(), -1)))
}

func query(t *testing.T, driver, source, statement string) (io.Reader, error) {
	db, err := sql.Open(driver, source)
	require.NoError(t, err)
	defer db.Close()
	var text string
	err = db.QueryRowContext(t.Context(), statement).Scan(&text)
	return strings.NewReader(text), err
}

func unfinished(t *testing.T, store string) bool {
	past, err := sqlite.OpenLedger(store)
	require.NoError(t, err)
	defer past.Close()
	return past.Summary().Run.State == ledger.Unfinished
}

func TestAFailedCheckLeavesPostgresAlone(t *testing.T) {
	db := pgtest.Start(t).URL(t)
	var stored atomic.Bool
	url := serve(t, func(http.ResponseWriter, *http.Request) {
		found, _ := filepath.Glob("trawl-*/job.trawl")
		stored.Store(found != nil)
	})
	t.Setenv("TMPDIR", ".")
	for i, more := range [][]string{nil, {"--no-state"}} {
		scrape := append([]string{"scrape", url + "/[1-2]", "--delay", "0", "-o", db}, more...)
		expect(t, exitComplete, append(scrape, "--min-items", "2")...)
		require.Equal(t, more == nil, stored.Load(), "the rows wait on disk")
		require.NotContains(t, expect(t, exitCheck, append(scrape, "--min-items", "3")...).stderr, "keeps the rows")
		expect(t, exitCheck, append(scrape, "-f", "sku=.absent", "--require", "sku")...)
		n, err := query(t, "pgx", db, "SELECT count(*) FROM items")
		require.NoError(t, err)
		require.Equal(t, strings.NewReader(strconv.Itoa(2*i+2)), n)
	}
	left, _ := filepath.Glob("*")
	require.Empty(t, left)
}
