package persistence_test

import (
	"context"
	"fmt"
	"os"

	"github.com/trawl/trawl/persistence"
)

func ExampleWriter() {
	type Book struct {
		Title string  `json:"title"`
		Price float64 `json:"price"`
	}
	format := persistence.AsCSV(&persistence.CSVOptions{Separator: ';'})
	out := persistence.Writer[Book](os.Stdout, format)
	defer out.Close()

	if err := out.Persist(context.Background(), []Book{{"Emma", 7.5}}); err != nil {
		fmt.Println(err)
	}
	// Output:
	// title;price
	// Emma;7.5
}
