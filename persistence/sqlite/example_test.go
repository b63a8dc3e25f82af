package sqlite_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/trawl/trawl/persistence/sqlite"
)

// With a key, an item updates the row that has it. A crawler would make these
// calls, given the persister.
func ExampleNew() {
	type Book struct {
		ISBN  string  `json:"isbn"`
		Price float64 `json:"price"`
	}
	dir, _ := os.MkdirTemp("", "books")
	defer os.RemoveAll(dir)

	out := sqlite.New[Book](filepath.Join(dir, "books.db"), &sqlite.Options{Table: "books", Key: []string{"isbn"}})
	defer out.Close()
	fmt.Println(out.Persist(context.Background(), []Book{{"0141439580", 7.5}, {"0141439580", 6}}))
	// Output: <nil>
}
