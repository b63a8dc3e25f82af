package jetstream_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"

	"github.com/nats-io/nats-server/v2/server"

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
	url, site, stop := startServers()
	defer stop()

	type Page struct {
		Title string `json:"title" css:"title"`
	}
	f := factory.New(sender.HTTP(nil), parser.Struct[Page](&parser.Options{Follow: "a"}), processor.Identity[Page](), nil)

	job := jetstream.New(url, "news", nil)
	c, err := f.Pool(&trawl.Options{Store: job})
	if err != nil {
		fmt.Println(err)
		return
	}
	report, err := c.RunAndSave(context.Background(), seeds.URLs(site))
	fmt.Println(report.Items, "items", err)
	// Output: 2 items <nil>
}

// startServers starts a NATS server and a site of two pages.
func startServers() (natsURL, siteURL string, stop func()) {
	dir, err := os.MkdirTemp("", "nats")
	if err != nil {
		log.Fatal(err)
	}
	s, err := server.NewServer(&server.Options{Host: "127.0.0.1", Port: server.RANDOM_PORT, JetStream: true, StoreDir: dir, NoSigs: true})
	if err != nil {
		log.Fatal(err)
	}
	if s.Start(); !s.ReadyForConnections(long) {
		log.Fatal("the NATS server did not start")
	}
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<title>News</title><a href="/more">More</a>`)
	}))
	return s.ClientURL(), site.URL, func() {
		site.Close()
		s.Shutdown()
		s.WaitForShutdown()
		os.RemoveAll(dir)
	}
}
