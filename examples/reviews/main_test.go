package main

import (
	"database/sql"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/componenttest"
)

// TestMain lets the test binary stand in for the program, so that it can be killed.
func TestMain(m *testing.M) {
	if os.Getenv("RUN_REVIEWS") != "" {
		main()
		return
	}
	os.Exit(m.Run())
}

// shop has 3 categories of 2 pages of 10 products, each with 2 reviews on each
// of 3 pages. The last page of one product's reviews is forbidden.
func shop(w http.ResponseWriter, r *http.Request) {
	var category, page, item int
	var kind string
	_, _ = fmt.Sscanf(r.URL.RawQuery, "%1s-%d-%d-%d", &kind, &category, &item, &page) // the home page has none
	switch {
	case r.URL.RawQuery == "p-0-0-2":
		w.WriteHeader(http.StatusForbidden)
	case kind == "c":
		fmt.Fprintf(w, `<title>category %d</title><a class=next href="?c-%d-0-1">next</a>`, category, category)
		for i := range 10 {
			fmt.Fprintf(w, `<li><a href="?p-%d-%d-0">a product</a>`, category, 10*page+i)
		}
	case kind == "p":
		time.Sleep(10 * time.Millisecond)
		fmt.Fprintf(w, `<h1>product %d.%d</h1><p class=review>good %d<p class=review>bad %[3]d</p>`, category, item, page)
		if page < 2 {
			fmt.Fprintf(w, `<a class=reviews href="?p-%d-%d-%d">more</a>`, category, item, page+1)
		}
	default:
		fmt.Fprint(w, `<nav><a href="?c-0-0-0">0</a><a href="?c-1-0-0">1</a><a href="?c-2-0-0">2</a></nav>`)
	}
}

func open(t *testing.T, folder string) *sql.DB {
	db, err := sql.Open("sqlite", filepath.Join(folder, "shop.db"))
	require.NoError(t, err)
	t.Cleanup(func() { db.Close() })
	_, err = db.ExecContext(t.Context(), schema)
	require.NoError(t, err)
	return db
}

func TestEachRowIsWrittenOnceThroughKills(t *testing.T) {
	var requests atomic.Int32
	killNow := make(chan struct{}, 10)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if n := requests.Add(1); n == 70 || n == 140 || n == 170 {
			killNow <- struct{}{}
		}
		shop(w, r)
	}))
	defer site.Close()
	folder := t.TempDir()
	for range 3 {
		cmd := exec.CommandContext(t.Context(), os.Args[0], site.URL, folder)
		cmd.Env, cmd.Stderr = append(os.Environ(), "RUN_REVIEWS=1"), os.Stderr
		require.NoError(t, cmd.Start())
		select {
		case <-killNow:
		case <-time.After(time.Minute):
			t.Fatal("the crawl did not get that far")
		}
		require.NoError(t, cmd.Process.Kill())
		require.Error(t, cmd.Wait())
	}
	err := scrape(t.Context(), site.URL, folder)
	require.ErrorIs(t, err, trawl.ErrPagesFailed)
	assert.ErrorContains(t, err, "(1 in all)")

	db := open(t, folder)
	for query, want := range map[string]int{
		`SELECT count(*) FROM products`:                               60,
		`SELECT count(DISTINCT name) FROM products`:                   60,
		`SELECT count(*) FROM products WHERE category = 'category 2'`: 20,
		`SELECT count(*) FROM reviews`:                                60*6 - 2,
		`SELECT count(DISTINCT product || text) FROM reviews`:         60*6 - 2,
		`SELECT count(*) FROM reviews WHERE product = 'product 0.0'`:  4,
	} {
		var got int
		require.NoError(t, db.QueryRowContext(t.Context(), query).Scan(&got))
		assert.Equal(t, want, got, query)
	}
}

func TestTheTableIsAGoodPersister(t *testing.T) {
	componenttest.TestPersister(t, func(t *testing.T) componenttest.DestinationOf[productRow] {
		db := open(t, t.TempDir())
		return componenttest.DestinationOf[productRow]{
			Item: func(n int) productRow { return productRow{"tea", fmt.Sprint("no. ", n)} },
			New:  func() components.Persister[productRow] { return productsIn(db) },
			Read: func() ([]productRow, error) { return readProducts(db) },
		}
	})
}

func readProducts(db *sql.DB) (all []productRow, err error) {
	rows, err := db.Query(`SELECT category, name FROM products ORDER BY rowid`)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var p productRow
		if err := rows.Scan(&p.Category, &p.Name); err != nil {
			return nil, err
		}
		all = append(all, p)
	}
	return all, rows.Err()
}
