package sqldb_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/persistence/sqldb"
)

// textStaysText has what means something to COPY, or in an array, as keys and as values.
func textStaysText(d database) {
	texts := []string{
		"", `\N`, `\.`, "\n\\.\n", "a\tb", "a\r\nb", `\`, `\\`, `\t`, `"`, `","`, "NULL", "{a,b}", "}", " x ", `'); DROP TABLE items; --`, "é\u2028",
	}
	for _, night := range []string{"first", "second"} {
		var items []record
		var want rows
		for n, text := range texts {
			items = append(items, item("n", n, "k", text, "v", text+night, "same", text, "none", nil))
			want = append(want, map[string]string{"k": "<" + text, "v": text + night, "same": "<" + text})
		}
		d.save(&sqldb.Options{Key: []string{"k"}}, items)
		assert.Equal(d, want, d.query(`SELECT '<' || k AS k, v, '<' || same AS same FROM items ORDER BY n`))
	}
}

func numbered(from, to int) (items []record) {
	for n := from; n < to; n++ {
		items = append(items, item("n", n))
	}
	return items
}

func largeBatchChangesTable(d database) {
	late := append(numbered(1, 3000), item("n", 0.5, "late", "x"))
	d.save(nil, numbered(0, 1), late)
	assert.Equal(d, rows{{"rows": "3001", "late": "1"}}, d.query(`SELECT count(*) AS "rows", count(late) AS late FROM items`))
}

func largeBatchIsAtomic(d database) {
	d.exec("CREATE TABLE items (n integer CHECK (n <> 31000))")
	p := d.new(nil)
	defer p.Close()
	_, err := p.Resume(d.Context(), "run")
	require.NoError(d, err)
	require.NoError(d, p.Persist(d.Context(), numbered(0, 2)))
	require.Error(d, p.Persist(d.Context(), numbered(2, 65_000)))
	require.NoError(d, p.Persist(d.Context(), numbered(2, 4)))
	held, err := p.Resume(d.Context(), "run")
	require.NoError(d, err)
	assert.EqualValues(d, 4, held)
	assert.Len(d, d.query("SELECT n FROM items"), 4)
}

func largeBatchRepeatsKeys(d database) {
	random := rand.New(rand.NewPCG(3, 4))
	var items []record
	last := map[string]string{}
	for n := range 3000 {
		key := fmt.Sprint("key", random.IntN(2000))
		items, last[key] = append(items, item("k", key, "n", n)), fmt.Sprint(n)
	}
	d.save(&sqldb.Options{Key: []string{"k"}}, items[:10], items[10:])
	got := d.query("SELECT k, n FROM items")
	assert.Len(d, got, len(last))
	for _, r := range got {
		require.Equal(d, last[r["k"]], r["n"])
	}
}

// postgresTables has the tables that COPY would treat otherwise than INSERT does.
func postgresTables(t *testing.T, fresh func(*testing.T) database) {
	two := []record{item("k", "a", "v", "{1,2}"), item("k", "b", "v", "{3}")}
	for name, statements := range map[string][]string{
		"a view":  {"CREATE TABLE kept (k text, v text)", "CREATE VIEW items AS SELECT * FROM kept"},
		"a rule":  {"CREATE TABLE kept (k text, v text)", "CREATE TABLE items (LIKE kept)", "CREATE RULE r AS ON INSERT TO items DO ALSO INSERT INTO kept VALUES (new.k, new.v)"},
		"arrays":  {"CREATE TABLE items (k text, v int[])", "CREATE VIEW kept AS SELECT k, v::text FROM items"},
		"domains": {"CREATE DOMAIN code AS varchar(5) NOT NULL", "CREATE TABLE items (k code, v code)", "CREATE VIEW kept AS SELECT * FROM items"},
		"partitions": {
			"CREATE TABLE items (k char(1), v text) PARTITION BY LIST (k)", "CREATE TABLE kept PARTITION OF items DEFAULT",
		},
	} {
		t.Run("upserts through "+name, func(t *testing.T) {
			d := fresh(t)
			d.exec(statements...)
			d.save(&sqldb.Options{Key: []string{"k"}}, two, slices.Clone(two))
			assert.Equal(t, rows{{"k": "a", "v": "{1,2}"}, {"k": "b", "v": "{3}"}}, d.query("SELECT * FROM kept ORDER BY k"))
		})
	}
	t.Run("cuts no text to fit", func(t *testing.T) {
		d := fresh(t)
		d.exec("CREATE TABLE items (k text, v varchar(3))", "INSERT INTO items VALUES ('a'), ('b')")
		p := d.new(&sqldb.Options{Key: []string{"k"}})
		defer p.Close()
		assert.ErrorContains(t, p.Persist(t.Context(), two), "too long")
	})
	t.Run("sets no column that is always generated", func(t *testing.T) {
		d := fresh(t)
		d.exec("CREATE TABLE items (n bigint GENERATED ALWAYS AS IDENTITY)")
		p := d.new(nil)
		defer p.Close()
		assert.ErrorContains(t, p.Persist(t.Context(), numbered(0, 2)), "non-DEFAULT")
	})
}
