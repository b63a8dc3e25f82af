package postgres_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/processor"
	"github.com/trawl/trawl/components/seeds"
	"github.com/trawl/trawl/components/sender"
	"github.com/trawl/trawl/components/store/postgres"
	"github.com/trawl/trawl/factory"
)

// Run this program on each machine. With no persister, the items stay in the job.
func Example() {
	url := os.Getenv("DATABASE_URL")
	f := factory.New(sender.HTTP(nil), components.ParseFunc(parsePage), processor.Identity[page](), nil)

	job := postgres.New(url, "news", nil)
	c, err := f.Pool(&trawl.Options{Store: job})
	if err != nil {
		log.Fatal(err)
	}
	report, err := c.RunAndSave(context.Background(), seeds.URLs("https://news.example/"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Items, "items from all workers")
}
