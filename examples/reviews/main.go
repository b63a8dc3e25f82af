// Reviews goes from categories to listings to products to their pages of
// reviews, with a sender and a persister of its own. It writes products and
// reviews to two tables, each row once even if it is killed and run again.
//
//	go run ./examples/reviews URL FOLDER
package main

import (
	"context"
	"database/sql"
	"fmt"
	"log"
	"os"
	"path/filepath"

	_ "modernc.org/sqlite"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/processor"
	"github.com/trawl/trawl/components/seeds"
	"github.com/trawl/trawl/components/sender"
	"github.com/trawl/trawl/components/store/sqlite"
	"github.com/trawl/trawl/persistence"
)

// A row is a product or a review.
type row struct {
	Product *productRow
	Review  *reviewRow
}

type productRow struct{ Category, Name string }

type reviewRow struct{ Product, Text string }

var toRows = processor.Expand(func(_ context.Context, p product) ([]row, error) {
	rows := []row{{Product: &productRow{p.Category, p.Name}}}
	for _, text := range p.Reviews {
		rows = append(rows, row{Review: &reviewRow{p.Name, text}})
	}
	return rows, nil
})

const schema = `
CREATE TABLE IF NOT EXISTS products (category TEXT, name TEXT);
CREATE TABLE IF NOT EXISTS reviews (product TEXT, text TEXT);
CREATE TABLE IF NOT EXISTS progress (run TEXT, name TEXT, held INTEGER, PRIMARY KEY (run, name))`

func productsIn(db *sql.DB) *table[productRow] {
	return &table[productRow]{db: db, name: "products", insert: `INSERT INTO products VALUES (?, ?)`,
		values: func(p productRow) []any { return []any{p.Category, p.Name} }}
}

func reviewsIn(db *sql.DB) *table[reviewRow] {
	return &table[reviewRow]{db: db, name: "reviews", insert: `INSERT INTO reviews VALUES (?, ?)`,
		values: func(r reviewRow) []any { return []any{r.Product, r.Text} }}
}

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: reviews URL FOLDER")
	}
	if err := scrape(context.Background(), os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func scrape(ctx context.Context, url, folder string) error {
	db, err := sql.Open("sqlite", filepath.Join(folder, "shop.db"))
	if err != nil {
		return err
	}
	defer db.Close()
	if _, err := db.ExecContext(ctx, schema); err != nil {
		return err
	}
	out := persistence.FanOut(
		persistence.Part(func(r row) *productRow { return r.Product }, productsIn(db)),
		persistence.Part(func(r row) *reviewRow { return r.Review }, reviewsIn(db)),
	)
	web := sender.Wrap(sender.HTTP(nil), func(ctx context.Context, req *components.Request, next components.HTTPSender) (*components.Response, error) {
		req.Header.Set("Accept-Language", "en")
		return next.Send(ctx, req)
	})
	c, err := wire(web, out).Pool(&trawl.Options{Delay: trawl.None, Store: sqlite.New(filepath.Join(folder, "shop.trawl"))})
	if err != nil {
		return err
	}
	report, err := c.RunAndSave(ctx, seeds.URLs(url))
	fmt.Println(report)
	return err
}
