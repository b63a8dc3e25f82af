package archive_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/archive"
	"github.com/trawl/trawl/components/processor"
	"github.com/trawl/trawl/components/seeds"
	"github.com/trawl/trawl/components/sender"
	"github.com/trawl/trawl/factory"
	"github.com/trawl/trawl/retry"
)

func Example() {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<title>Tea</title>") }))
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "site.warc.gz")

	live := retry.Wrap(archive.Record(sender.HTTP(nil), path), retry.Policy{})
	printTitles(live, seeds.URLs(site.URL))
	site.Close()

	replay := archive.Replay(path, nil)
	printTitles(replay, replay.Pages())
	// Output:
	// [Tea]
	// [Tea]
}

type titleParser struct{}

func (titleParser) Parse(_ context.Context, resp *components.Response) (components.Parsed[string], error) {
	return components.Parsed[string]{Items: []string{resp.Title()}}, nil
}

func printTitles(s components.HTTPSender, from components.Seeds) {
	crawler, err := factory.New(s, titleParser{}, processor.Identity[string](), nil).Pool(nil)
	if err != nil {
		log.Fatal(err)
	}
	titles, _, err := crawler.Run(context.Background(), from)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(titles)
}
