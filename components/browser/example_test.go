package browser_test

import (
	"context"
	"fmt"
	"log"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/browser"
	"github.com/trawl/trawl/components/sender"
)

// This example needs Chromium, so it is compiled but not run.
func ExampleRender() {
	client := sender.HTTP(nil)
	defer client.Close()
	rendered := browser.Render(client, &browser.Options{WaitFor: ".price", Click: "button.more"})
	defer rendered.Close()

	resp, err := rendered.Send(context.Background(), &components.Request{URL: "https://shop.example/"})
	if err != nil {
		log.Print(err)
		return
	}
	fmt.Println(resp.Title())
}
