package sender_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/sender"
)

func ExampleHTTP() {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, r.Header.Get("Accept-Language") == "de")
	}))
	defer site.Close()

	client := sender.HTTP(&sender.Options{Header: http.Header{"Accept-Language": {"de"}}})
	defer client.Close()
	resp, err := client.Send(context.Background(), &components.Request{URL: site.URL})
	if err != nil {
		log.Print(err)
		return
	}
	fmt.Println(resp.StatusCode, resp.Text())
	// Output: 200 true
}
