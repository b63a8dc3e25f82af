package selector_test

import (
	"fmt"
	"log"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/selector"
)

func Example() {
	resp := &components.Response{Body: []byte(`<ul><li><a href="/mug">Blue <b>mug</b></a><li><a href="/pot">Teapot</a></ul>`)}

	links, err := selector.Compile("li > a")
	if err != nil {
		log.Fatal(err)
	}
	matches, err := links.Find(resp)
	if err != nil {
		log.Fatal(err)
	}
	for _, link := range matches {
		href, _ := link.Attr("href")
		fmt.Println(link.Text(), href)
	}
	// Output:
	// Blue mug /mug
	// Teapot /pot
}
