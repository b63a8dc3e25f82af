package shop

import (
	"context"
	"log"
)

// Run is the main function of an example: it calls crawl with the URL of a
// new shop, and ends the program if that fails.
func Run(crawl func(ctx context.Context, url string) error) {
	url, stop, err := Start("")
	if err == nil {
		err = crawl(context.Background(), url)
		stop()
	}
	if err != nil {
		log.Fatal(err)
	}
}
