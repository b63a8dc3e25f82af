package persistence_test

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/trawl/trawl/components"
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

// A list is the format of a Markdown list.
type list struct{}

func (list) Layout() persistence.Layout { return persistence.Layout{Shape: persistence.Fields} }

func (list) NewEncoder(_ context.Context, w *bufio.Writer, _ []persistence.Column) (persistence.Encoder, error) {
	return listEncoder{w}, nil
}

type listEncoder struct{ w *bufio.Writer }

func (e listEncoder) Encode(row components.Record) error {
	var cells []string
	for _, f := range row {
		cells = append(cells, fmt.Sprintf("%s: %q", f.Name, persistence.AppendText(nil, f)))
	}
	_, err := fmt.Fprintln(e.w, "-", strings.Join(cells, ", "))
	return err
}

func (listEncoder) End() error { return nil }

func ExampleFormat() {
	out := persistence.Writer[map[string]any](os.Stdout, list{})
	defer out.Close()

	if err := out.Persist(context.Background(), []map[string]any{{"title": "Emma", "price": 7.5}}); err != nil {
		fmt.Println(err)
	}
	// Output:
	// - price: "7.5", title: "Emma"
}
