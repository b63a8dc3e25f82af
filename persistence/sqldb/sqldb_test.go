package sqldb_test

import (
	"context"
	"crypto/rand"
	"database/sql"
	"fmt"
	"math"
	mathrand "math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/componenttest"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/record/row"
	"github.com/trawl/trawl/internal/testkit/pgtest"
	"github.com/trawl/trawl/persistence"
	"github.com/trawl/trawl/persistence/internal/readback"
	"github.com/trawl/trawl/persistence/postgres"
	"github.com/trawl/trawl/persistence/sqldb"
	"github.com/trawl/trawl/persistence/sqlite"
)

type (
	record = components.Record
	rows   = readback.Rows
)

// A database is an empty one under test.
type database struct {
	*testing.T
	db    *sql.DB
	new   func(*sqldb.Options) *sqldb.Persister[record]
	order string // the column that tells the order of insertion
}

func connect(t *testing.T, driver, source string) *sql.DB {
	db, err := sql.Open(driver, source)
	require.NoError(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func (d database) exec(statements ...string) {
	for _, s := range statements {
		_, err := d.db.Exec(s)
		require.NoError(d, err)
	}
}

func (d database) query(q string) rows {
	got, err := readback.Query(d.db, q)
	require.NoError(d, err)
	return got
}

func (d database) save(opts *sqldb.Options, batches ...[]record) (warnings []string) {
	d.Helper()
	ctx := crawl.OnWarning(d.Context(), func(m string) { warnings = append(warnings, m) })
	p := d.new(opts)
	for _, batch := range batches {
		require.NoError(d, p.Persist(ctx, batch))
	}
	require.NoError(d, p.Close())
	return warnings
}

func (d database) destination() componenttest.Destination {
	return componenttest.Destination{
		New: func() components.Persister[record] { return d.new(nil) },
		Read: func() (rows, error) {
			if _, err := d.db.Exec("SELECT 1 FROM items"); err != nil {
				return nil, nil
			}
			return readback.Query(d.db, "SELECT * FROM items ORDER BY "+d.order)
		},
	}
}

func item(pairs ...any) (r record) {
	for i := 0; i < len(pairs); i += 2 {
		r = append(r, components.Field{Name: pairs[i].(string), Value: pairs[i+1]})
	}
	return r
}

func newSQLite(t *testing.T) database {
	path := filepath.Join(t.TempDir(), "items.db")
	return database{t, connect(t, "sqlite", path), func(o *sqldb.Options) *sqldb.Persister[record] { return sqlite.New[record](path, o) }, "rowid"}
}

func TestSQLite(t *testing.T) {
	t.Parallel()
	suite(t, newSQLite)
	t.Run("keeps NUL", func(t *testing.T) {
		d := newSQLite(t)
		d.save(nil, []record{item("a", "x\x00y")})
		assert.Equal(t, rows{{"a": "x\x00y"}}, d.query("SELECT * FROM items"))
	})
	t.Run("keeps an integer beyond its own exact", func(t *testing.T) {
		type page struct{ Hash uint64 }
		path := filepath.Join(t.TempDir(), "items.db")
		p := sqlite.New[page](path, nil)
		require.NoError(t, p.Persist(t.Context(), []page{{7}, {math.MaxUint64 - 1}}))
		require.NoError(t, p.Close())
		d := database{T: t, db: connect(t, "sqlite", path)}
		assert.Equal(t, rows{{"Hash": "7"}, {"Hash": "18446744073709551614"}}, d.query("SELECT * FROM items"))
	})
	t.Run("counts a nil pointer, and gives it no row", func(t *testing.T) {
		type book struct{ Title string }
		path := filepath.Join(t.TempDir(), "items.db")
		p := sqlite.New[*book](path, nil)
		defer p.Close()
		_, err := p.Resume(t.Context(), "run")
		require.NoError(t, err)
		require.NoError(t, p.Persist(t.Context(), []*book{nil}))
		require.NoError(t, p.Persist(t.Context(), []*book{{"a"}, nil}))
		held, err := p.Resume(t.Context(), "run")
		require.NoError(t, err)
		assert.EqualValues(t, 3, held)
		assert.Equal(t, rows{{"Title": "a"}}, database{T: t, db: connect(t, "sqlite", path)}.query("SELECT * FROM items"))
	})
	t.Run("makes a struct's table with no items, under an odd name", func(t *testing.T) {
		type book struct{ Title string }
		path := filepath.Join(t.TempDir(), "a #1 100%.db")
		require.ErrorContains(t, sqlite.New[book](path, &sqlite.Options{Key: []string{"isbn"}}).Check(), `"isbn"`)
		require.Error(t, sqlite.New[book](path, &sqlite.Options{Table: "TRAWL_RUNS"}).Check())
		p := sqlite.New[book](path, nil)
		require.NoError(t, p.Open(t.Context()))
		require.NoError(t, p.Close())
		files, _ := filepath.Glob(filepath.Join(filepath.Dir(path), "*"))
		assert.Equal(t, []string{path}, files)
		_, err := connect(t, "sqlite", path).Exec("SELECT Title FROM items")
		assert.NoError(t, err)
	})
}

func TestPostgres(t *testing.T) {
	t.Parallel()
	server := pgtest.Start(t)
	url := server.URL(t)
	fresh := func(t *testing.T) database {
		d := database{t, connect(t, "pgx", url), func(o *sqldb.Options) *sqldb.Persister[record] { return postgres.New[record](url, o) }, "xmin::text::bigint, cmin::text::bigint, ctid"}
		d.exec("DROP SCHEMA public CASCADE", "CREATE SCHEMA public")
		return d
	}
	suite(t, fresh)
	postgresTables(t, fresh)
	t.Run("replaces NUL, and says so", func(t *testing.T) {
		d := fresh(t)
		assert.Len(t, d.save(nil, []record{item("a", "x\x00y\xff", "b", []any{"\x00"})}), 1)
		assert.Equal(t, rows{{"a": "x\uFFFDy\uFFFD", "b": `["\u0000"]`}}, d.query("SELECT * FROM items"))
	})
	t.Run("keeps to a schema", func(t *testing.T) {
		d := fresh(t)
		d.exec("CREATE SCHEMA shop")
		d.save(&sqldb.Options{Table: "shop.Books"}, []record{item("a", 1)})
		assert.Len(t, d.query(`SELECT * FROM shop."Books"`), 1)
		assert.Empty(t, d.query("SELECT tablename FROM pg_tables WHERE schemaname = 'public'"))
	})
	t.Run("never retypes a user's table", func(t *testing.T) {
		d := fresh(t)
		d.exec("CREATE TABLE items (n bigint)")
		p := d.new(nil)
		defer p.Close()
		assert.ErrorContains(t, p.Persist(t.Context(), []record{item("n", 1.5)}), `"1.5"`)
	})
	t.Run("gives each reason for a failed connection once", func(t *testing.T) {
		host, _, _ := strings.Cut(url[strings.IndexByte(url, '@')+1:], "/")
		err := postgres.New[record]("postgres://trawl@"+host+","+host+"/db?sslmode=require", nil).Open(t.Context())
		require.Error(t, err)
		assert.Equal(t, 1, strings.Count(err.Error(), "refused TLS"), err)
		assert.NotContains(t, err.Error(), "\n")
	})
	t.Run("keeps the password out of errors", func(t *testing.T) {
		for _, bad := range []string{strings.Replace(url, "/test", "/absent", 1), strings.Replace(url, "@", "-wrong@", 1)} {
			err := postgres.New[record](bad, nil).Open(t.Context())
			require.ErrorContains(t, err, "postgres://127.0.0.1:")
			assert.NotContains(t, err.Error(), pgtest.Password)
		}
	})
}

func TestAnyDriverPlugsIn(t *testing.T) {
	t.Parallel()
	componenttest.TestPersister(t, func(t *testing.T) componenttest.Destination {
		path := filepath.Join(t.TempDir(), "items.db")
		plain := sqldb.Database{Open: func(context.Context) (*sql.DB, error) { return sql.Open("sqlite", path+"?_pragma=synchronous(0)") }}
		return database{t, connect(t, "sqlite", path), func(o *sqldb.Options) *sqldb.Persister[record] { return sqldb.New[record](plain, o) }, "rowid"}.destination()
	})
}

func TestAnyDriverUpserts(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "items.db")
	plain := sqldb.Database{Open: func(context.Context) (*sql.DB, error) { return sql.Open("sqlite", path+"?_pragma=synchronous(0)") }}
	upserts(database{t, connect(t, "sqlite", path), func(o *sqldb.Options) *sqldb.Persister[record] { return sqldb.New[record](plain, o) }, "rowid"})
}

func TestFanOutToTablesConforms(t *testing.T) {
	t.Parallel()
	componenttest.TestPersister(t, func(t *testing.T) componenttest.Destination {
		d := newSQLite(t)
		dest := d.destination()
		dest.New = func() components.Persister[record] {
			return persistence.FanOut(new(persistence.Memory[record]), d.new(nil))
		}
		return dest
	})
}

func suite(t *testing.T, fresh func(*testing.T) database) {
	componenttest.TestPersister(t, func(t *testing.T) componenttest.Destination { return fresh(t).destination() })
	for name, test := range map[string]func(database){
		"upserts by key":                        upserts,
		"upserts into a user's table":           upsertsIntoExisting,
		"upserts from several writers":          upsertsAtOnce,
		"upserts a batch as one by one":         upsertsTogether,
		"replaces a value with a null":          nullReplacesValue,
		"matches a null in a key to null alone": partlyNullKey,
		"upserts by a huge integer":             hugeKey,
		"keeps odd names apart":                 oddNames,
		"keeps values whose type changes":       changingTypes,
		"keeps or refuses what a column alters": columnsAlterNothing,
		"writes a batch and count together":     atomicBatch,
		"keeps text as text":                    textStaysText,
		"changes the table late in a batch":     largeBatchChangesTable,
		"writes none of a large, bad batch":     largeBatchIsAtomic,
		"keeps the last of a repeated key":      largeBatchRepeatsKeys,
	} {
		t.Run(name, func(t *testing.T) { test(fresh(t)) })
	}
}

func upserts(d database) {
	var long string // too long, and too random, for an index entry
	for range 300 {
		long += rand.Text()
	}
	opts := &sqldb.Options{Key: []string{"a", "b"}}
	warnings := d.save(opts, []record{
		item("a", "x", "b", 1, "v", "1"), item("a", "x", "b", 1, "v", "2"), item("a", "x", "b", nil, "v", "3"),
		item("a", nil, "b", nil, "v", "4"), item("v", "5"), item("a", long, "b", 1, "v", "old"),
	})
	d.save(opts, []record{item("a", "x", "v", "6"), item("a", long, "b", 1, "v", "7"), item("a", long+"!", "b", 1, "v", "8")})
	assert.Equal(d, rows{{"v": "2"}, {"v": "4"}, {"v": "5"}, {"v": "6"}, {"v": "7"}, {"v": "8"}}, d.query("SELECT v FROM items ORDER BY v"))
	assert.NotEmpty(d, warnings)
}

func upsertsIntoExisting(d database) {
	d.exec("CREATE TABLE books (sku text, note text DEFAULT 'new')", "INSERT INTO books VALUES ('007', 'mine'), ('007', 'twin')",
		"CREATE TABLE items (a text)", "INSERT INTO items VALUES ('other')")
	d.save(&sqldb.Options{Table: "books", Key: []string{"SKU"}}, []record{item("SKU", "007", "price", 2), item("SKU", "7", "price", 3)})
	assert.Equal(d, rows{{"sku": "007", "note": "mine", "price": "2"}, {"sku": "7", "note": "new", "price": "3"}, {"sku": "007", "note": "twin", "price": "2"}},
		d.query("SELECT * FROM books ORDER BY note"))
	assert.Equal(d, rows{{"a": "other"}}, d.query("SELECT * FROM items"))
}

func upsertsTogether(d database) {
	keys := []any{1, "1", 1.0, 2, "2", 3, 4, "5", 6, 7, 8, nil}
	random := mathrand.New(mathrand.NewPCG(1, 2))
	for _, types := range []string{"a text, b integer", "a integer, b varchar(5)", "a numeric, b text"} {
		var items []record
		var singly [][]record
		for n := range 60 {
			r := item("a", keys[random.IntN(len(keys))], "b", keys[random.IntN(4)], "n", n, "odd", n%2 == 1)
			items = append(items, r[:4-random.IntN(8)/7])
			singly = append(singly, items[n:n+1])
		}
		var got [2]rows
		for i, batches := range [][][]record{singly, {items[:20], items[20:]}} {
			d.exec("DROP TABLE IF EXISTS items", "CREATE TABLE items ("+types+")")
			d.save(&sqldb.Options{Key: []string{"a", "b"}}, batches...)
			got[i] = d.query("SELECT a, b, n, odd FROM items ORDER BY n -- " + types)
		}
		assert.Less(d, len(got[0]), 50)
		assert.Equal(d, got[0], got[1], types)
	}
}

func upsertsAtOnce(d database) {
	var writers errgroup.Group
	for w := range 3 {
		p := d.new(&sqldb.Options{Key: []string{"id"}})
		require.NoError(d, p.Open(d.Context()))
		writers.Go(func() error {
			defer p.Close()
			_, err := p.Resume(d.Context(), fmt.Sprint("run", w))
			for n := 0; n < 10 && err == nil; n++ {
				err = p.Persist(d.Context(), []record{item("id", n)})
			}
			return err
		})
	}
	require.NoError(d, writers.Wait())
	assert.Len(d, d.query("SELECT * FROM items"), 10)
}

func oddNames(d database) {
	long := strings.Repeat("é", 40)
	var r record
	for _, name := range []string{"name", "Name", "", "_", "a\x00b", `"; DROP TABLE items; --`, "select", "xmin", "xmin_", long + "1", long + "2", "?", "$1"} {
		r = append(r, components.Field{Name: name, Value: "<" + strings.ReplaceAll(name, "\x00", "")})
	}
	opts := &sqldb.Options{Table: `my "items"`}
	d.save(opts, []record{r})
	d.save(opts, []record{r[1:2]}, []record{r})
	got := d.query(`SELECT * FROM "my ""items"""`)
	require.Len(d, got, 3)
	assert.Len(d, got[0], len(r))
	assert.Equal(d, got[0], got[2])
	assert.NotContains(d, got[1], "name")
}

func changingTypes(d database) {
	d.save(nil, []record{item("n", nil)}, []record{{}})
	d.exec("DROP TABLE items")
	day := time.Date(2024, 2, 29, 0, 0, 0, 0, time.UTC)
	dated := func(r record, t time.Time) []record {
		return []record{append(r, components.Field{Name: "d", Value: t, Kind: components.Date})}
	}
	d.save(nil, dated(item("id", 1, "n", 10, "j", []any{"a"}), day), dated(item("id", 2, "n", 10.5, "j", "b"), day))
	d.save(nil, dated(item("id", 3, "n", "007"), day.Add(time.Hour)))
	assert.Equal(d, rows{{"n": "10"}, {"n": "10.5"}, {"n": "007"}}, d.query("SELECT n FROM items ORDER BY id"))
	assert.Equal(d, rows{{"d": "2024-02-29T01:00:00Z"}}, d.query("SELECT d FROM items WHERE id = 3"))
}

func columnsAlterNothing(d database) {
	stated := func(v any) []record {
		return []record{{{Name: "n", Value: v, Kind: row.KindOf(components.Field{Value: v})}}}
	}
	const huge = int64(1<<53 + 1)
	for _, c := range []struct {
		made   any // the value for which trawl made the column, or the user's statement
		value  any
		always bool // no database has a reason to refuse it
	}{
		{int64(1), "007", false}, {int64(1), " 7", false}, {1.5, "1.10", false}, {1.5, "1e999", false}, {true, "+1", false}, {1.5, huge, false},
		{int64(1), "7", true}, {int64(1), "seven", true}, {int64(1), 1.5, true}, {1.5, int64(2), true}, {"a", 19.99, true},
		{"CREATE TABLE items (n bigint)", "007", false}, {"CREATE TABLE items (n bigint)", fmt.Sprint(huge), true},
		{"CREATE TABLE items (n double precision)", "1.10", false},
	} {
		d.exec("DROP TABLE IF EXISTS items", "DROP TABLE IF EXISTS trawl_runs")
		if s, _ := c.made.(string); strings.HasPrefix(s, "CREATE") {
			d.exec(s)
		} else {
			d.save(nil, stated(c.made))
			d.exec("DELETE FROM items")
		}
		p := d.new(nil)
		err := p.Persist(d.Context(), stated(c.value))
		require.NoError(d, p.Close())
		if got := d.query(fmt.Sprintf("SELECT n FROM items -- %v", c)); err == nil || c.always {
			assert.Equal(d, rows{{"n": fmt.Sprint(c.value)}}, got, "%v: %v", c, err)
		} else {
			assert.ErrorContains(d, err, `column "n" holds numbers`)
			assert.Empty(d, got)
		}
	}
}

func atomicBatch(d database) {
	d.exec("CREATE TABLE items (n integer CHECK (n < 3))")
	p := d.new(nil)
	defer p.Close()
	_, commits := components.Find[components.Committer](p)
	assert.False(d, commits)
	_, err := p.Resume(d.Context(), "run")
	require.NoError(d, err)
	require.NoError(d, p.Persist(d.Context(), []record{item("n", 1)}))
	require.Error(d, p.Persist(d.Context(), []record{item("n", 2), item("n", 3, "m", 0)}))
	held, err := p.Resume(d.Context(), "run")
	require.NoError(d, err)
	assert.EqualValues(d, 1, held)
	assert.Len(d, d.query("SELECT n FROM items"), 1)

	d.exec("UPDATE trawl_runs SET version = 99")
	_, err = p.Resume(d.Context(), "run")
	assert.ErrorContains(d, err, "format 99")
}
