package sqldb_test

import (
	"encoding/json"

	"github.com/stretchr/testify/assert"

	"github.com/trawl/trawl/persistence/sqldb"
)

func nullReplacesValue(d database) {
	opts := &sqldb.Options{Key: []string{"sku"}}
	d.save(opts, []record{item("sku", "a", "price", 5, "note", "kept")})
	d.save(opts, []record{item("sku", "a", "price", nil, "new", nil)})
	assert.Equal(d, rows{{"note": "kept"}}, d.query("SELECT note FROM items WHERE price IS NULL"))
}

func partlyNullKey(d database) {
	opts := &sqldb.Options{Key: []string{"sku", "size"}}
	d.save(opts, []record{item("sku", "a", "size", "S", "price", 1), item("sku", "a", "size", "L", "price", 2)})
	d.save(opts, []record{item("sku", "a", "size", nil, "price", 3)})
	d.save(opts, []record{item("sku", "a", "price", 4)})
	assert.Equal(d, rows{{"price": "1"}, {"price": "2"}, {"price": "4"}}, d.query("SELECT price FROM items ORDER BY price"))
}

func hugeKey(d database) {
	opts := &sqldb.Options{Key: []string{"id"}}
	first, second := json.RawMessage("18446744073709551614"), json.RawMessage("18446744073709551615")
	d.save(opts, []record{item("id", first, "n", 1), item("id", second, "n", 2)}, []record{item("id", first, "n", 3)})
	assert.Equal(d, rows{{"id": string(second), "n": "2"}, {"id": string(first), "n": "3"}}, d.query("SELECT id, n FROM items ORDER BY n"))
}
