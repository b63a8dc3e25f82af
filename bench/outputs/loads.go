package main

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/trawl/trawl/internal/engine/delivery"
	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/record/codec"
	"github.com/trawl/trawl/persistence/postgres"
	"github.com/trawl/trawl/persistence/sqldb"
	"github.com/trawl/trawl/persistence/sqlite"
)

type product struct {
	URL   string    `json:"url"`
	Text  string    `json:"text"`
	Price float64   `json:"price"`
	Stock int       `json:"stock"`
	Sale  bool      `json:"sale"`
	Added time.Time `json:"added"`
}

// makePages makes n results. They come from 5,000 sites in turn, so a batch's keys lie all over an index.
func (b *bench) makePages(n int) (err error) {
	if b.codec, err = codec.For[product](); err != nil {
		return err
	}
	result := &store.Result{Task: &store.Task{}}
	for i := range n {
		item := product{
			URL:   fmt.Sprintf("https://shop%[1]d.test/%[1]d/%d", i%5000, i),
			Text:  `A sturdy, "all-weather" product, number ` + strconv.Itoa(i),
			Price: float64(i%100_000) / 100, Stock: i % 977, Sale: i%3 == 0,
			Added: time.Unix(int64(19000+i%900)*86400, 0).UTC(),
		}
		data, err := b.codec.Encode(item)
		if err != nil {
			return err
		}
		b.pages = append(b.pages, store.Recorded{Result: result, Items: []store.Item{{Value: item, Data: data}}})
	}
	return nil
}

var byURL = &sqldb.Options{Key: []string{"url"}}

// persist gives p the items through the engine's own delivery, as a crawl with
// a store does: in commits of 256 pages, an item each. So each transaction also
// advances the count from which a killed job resumes.
func (b *bench) persist(ctx context.Context, p *sqldb.Persister[product]) (err error) {
	saver := &delivery.Saver[product]{Persister: p, BatchSize: b.batch, Decode: b.codec.Decode}
	defer func() { err = errors.Join(err, saver.Close()) }()
	run := &store.Run{ID: rand.Text(), Tally: store.NewTally()}
	if err := saver.Open(ctx, store.NewMemory(), run, func() bool { return false }); err != nil {
		return err
	}
	for pages := range slices.Chunk(b.pages, 256) {
		if err := saver.Deliver(ctx, &store.Receipt{Results: pages}); err != nil {
			return err
		}
	}
	return saver.Flush(ctx)
}

func (b *bench) postgres(ctx context.Context) error {
	psql := func(commands ...string) (string, error) {
		args := []string{"--no-psqlrc", "--quiet", "--tuples-only", "--set", "ON_ERROR_STOP=1", b.server.URL}
		for _, command := range commands {
			args = append(args, "--command", command)
		}
		out, err := exec.CommandContext(ctx, "psql", args...).CombinedOutput()
		if err != nil {
			return "", fmt.Errorf("psql: %w: %s", err, out)
		}
		return strings.TrimSpace(string(out)), nil
	}
	run := func(commands ...string) func() error {
		return func() error {
			_, err := psql(commands...)
			return err
		}
	}
	count := func() (int, error) {
		out, err := psql("SELECT count(*) FROM items")
		if err != nil {
			return 0, err
		}
		return strconv.Atoi(out)
	}

	// The table and the file for \copy are made from trawl's own output.
	file := filepath.Join(b.folder, "rows.tsv")
	if err := b.persist(ctx, postgres.New[product](b.server.URL, nil)); err != nil {
		return err
	}
	if _, err := psql(`\copy items TO '`+file+`'`, "CREATE TABLE shape (LIKE items)"); err != nil {
		return err
	}
	const (
		drop   = "DROP TABLE items"
		create = "CREATE TABLE items (LIKE shape)"
		index  = "CREATE INDEX ON items USING hash (url)"
		settle = "CHECKPOINT"
	)
	copyRows := run(`\copy items FROM '` + file + `'`)
	write := func(opts *sqldb.Options) func() error {
		return func() error { return b.persist(ctx, postgres.New[product](b.server.URL, opts)) }
	}
	err := b.compare(
		load{`psql's \copy`, run(drop, create, settle), copyRows, count},
		// This is what the index costs, even if no key is looked up.
		load{`psql's \copy, with the key's index`, run(drop, create, index, settle), copyRows, count},
		load{"PostgreSQL", run(drop, settle), write(nil), count},
		load{"PostgreSQL, with a key", run(drop, settle), write(byURL), count},
		load{"PostgreSQL, updating every row", run("VACUUM items", settle), write(byURL), count},
	)
	return errors.Join(err, run(drop, settle)())
}

func (b *bench) sqlite(ctx context.Context) error {
	file := filepath.Join(b.folder, "items.db")
	remove := func() error { return os.RemoveAll(file) }
	count := func() (rows int, err error) {
		db, err := sql.Open("sqlite", file)
		if err != nil {
			return 0, err
		}
		defer db.Close()
		err = db.QueryRowContext(ctx, "SELECT count(*) FROM items").Scan(&rows)
		return rows, err
	}
	write := func(opts *sqldb.Options) func() error {
		return func() error { return b.persist(ctx, sqlite.New[product](file, opts)) }
	}
	return b.compare(
		load{"SQLite", remove, write(nil), count},
		load{"SQLite, with a key", remove, write(byURL), count},
		load{"SQLite, updating every row", func() error { return nil }, write(byURL), count},
	)
}
