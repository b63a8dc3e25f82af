package factory_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/componenttest"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/components/parser"
	"github.com/trawl/trawl/components/processor"
	"github.com/trawl/trawl/components/seeds"
	"github.com/trawl/trawl/components/sender"
	"github.com/trawl/trawl/components/store/sqlite"
	"github.com/trawl/trawl/factory"
	"github.com/trawl/trawl/persistence"
)

type Story struct {
	Title string `css:"b"`
	Day   int    `css:"i"`
}

var stories = parser.Struct[Story](&parser.Options{Each: "li", Follow: "a.next"})

func newsSite() *componenttest.Sender {
	return componenttest.NewSender().
		On("https://news.test/", componenttest.Page(`<li><b>Rain</b><i>3</i><li><b>Sun</b><i>2</i></li><a class=next href=2>older</a>`)).
		On("https://news.test/2", componenttest.Page(`<li><b>Fog</b><i>1</i>`))
}

func Example() {
	f := factory.New(newsSite(), stories, processor.Identity[Story](), nil)
	c, _ := f.Pool(nil)
	items, _, err := c.Run(context.Background(), seeds.URLs("https://news.test/"))
	fmt.Println(items, err)
	// Output: [{Rain 3} {Sun 2} {Fog 1}] <nil>
}

// One host is asked gently and gets a token; the rest have the crawler's pace.
func ExampleFactory_Pace() {
	web := sender.HTTP(&sender.Options{HostHeaders: map[string]http.Header{
		"api.shop.example": {"Authorization": {"Bearer " + os.Getenv("SHOP_TOKEN")}},
	}})
	f := factory.New(web, stories, processor.Identity[Story](), nil)
	f.Pace(factory.Host("api.shop.example"), factory.Pace{PerHost: 1, Delay: 2 * time.Second})
	_, err := f.Pool(nil)
	fmt.Println(err)
	// Output: <nil>
}

// A processor ends the crawl, as a good run, at the first story that is too old.
func Example_finish() {
	const yesterday = 2
	untilYesterday := components.ProcessFunc(func(ctx context.Context, s Story) (Story, error) {
		if s.Day <= yesterday {
			crawl.Finish(ctx)
			return s, components.ErrDrop
		}
		return s, nil
	})
	c, _ := factory.New(newsSite(), stories, untilYesterday, nil).Pool(nil)
	items, report, _ := c.Run(context.Background(), seeds.URLs("https://news.test/"))
	fmt.Println(items, report.Good, report.SkippedBy)
	// Output: [{Rain 3}] true map[crawl finished:1]
}

// The second run finds nothing new, and is good all the same.
func Example_incremental() {
	folder, _ := os.MkdirTemp("", "news")
	defer os.RemoveAll(folder)
	byTitle := processor.Unique(func(s Story) string { return s.Title })
	f := factory.New(newsSite(), stories, byTitle, new(persistence.Memory[Story]))
	c, _ := f.Pool(&trawl.Options{Incremental: true, Store: sqlite.New(filepath.Join(folder, "news.trawl"))})
	for range 2 {
		report, err := c.RunAndSave(context.Background(), seeds.URLs("https://news.test/"))
		fmt.Println(report.Items, report.Known, report.Good, err)
	}
	// Output:
	// 3 0 true <nil>
	// 0 3 true <nil>
}

// A service takes its seeds from a channel, for as long as that is open.
func Example_service() {
	ctx, requests := context.Background(), make(chan *components.Request)
	go func() {
		defer close(requests)
		requests <- &components.Request{URL: "https://news.test/2", Again: true}
		requests <- &components.Request{URL: "https://news.test/2", Again: true}
	}()
	out := components.PersistFunc(func(_ context.Context, batch []Story) error {
		fmt.Println(batch)
		return nil
	})
	f := factory.New(newsSite(), stories, processor.Identity[Story](), out)
	c, _ := f.Pool(&trawl.Options{BatchSize: 500, BatchAge: 5 * time.Second, Drain: 10 * time.Second})
	report, err := c.RunAndSave(ctx, seeds.Channel(requests))
	fmt.Println(report.Done, len(report.Unfetched), err)
	// Output:
	// [{Fog 1} {Fog 1}]
	// 2 0 <nil>
}
