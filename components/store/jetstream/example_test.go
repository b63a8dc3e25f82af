package jetstream_test

import (
	"context"
	"fmt"
	"log"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components/parser"
	"github.com/trawl/trawl/components/processor"
	"github.com/trawl/trawl/components/seeds"
	"github.com/trawl/trawl/components/sender"
	"github.com/trawl/trawl/components/store/jetstream"
	"github.com/trawl/trawl/factory"
)

// The same program runs on every machine.
func Example() {
	type Page struct {
		Title string `json:"title" css:"title"`
	}
	f := factory.New(sender.HTTP(nil), parser.Struct[Page](&parser.Options{Follow: "a"}), processor.Identity[Page](), nil)

	job := jetstream.New("nats://10.0.0.1:4222", "news", nil)
	c, err := f.Pool(&trawl.Options{Store: job})
	if err != nil {
		log.Fatal(err)
	}
	report, err := c.RunAndSave(context.Background(), seeds.File("sites.txt", nil))
	fmt.Println(report, err)
}
