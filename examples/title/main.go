// Title prints the heading of one page, with four hand-written components.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/antchfx/htmlquery"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/seeds"
	"github.com/trawl/trawl/factory"
	"github.com/trawl/trawl/internal/shop"
)

// plainSender makes one GET. The crawler adds retries, robots.txt and pacing.
type plainSender struct{}

func (plainSender) Send(ctx context.Context, req *components.Request) (*components.Response, error) {
	get, err := http.NewRequestWithContext(ctx, http.MethodGet, req.URL, nil)
	if err != nil {
		return nil, err
	}
	resp, err := http.DefaultTransport.RoundTrip(get)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	return &components.Response{StatusCode: resp.StatusCode, Header: resp.Header, Body: body}, err
}

type headingParser struct{}

func (headingParser) Parse(_ context.Context, resp *components.Response) (parsed components.Parsed[string], err error) {
	doc, err := resp.HTML()
	if err != nil {
		return parsed, err
	}
	h1 := htmlquery.FindOne(doc, "//h1")
	if h1 == nil {
		return parsed, errors.New("the page has no heading")
	}
	parsed.Items = []string{htmlquery.InnerText(h1)}
	return parsed, nil
}

type shouter struct{}

func (shouter) Process(_ context.Context, heading string) (string, error) {
	return strings.ToUpper(heading), nil
}

type printer struct{}

func (printer) Persist(_ context.Context, headings []string) error {
	_, err := fmt.Println(strings.Join(headings, "\n"))
	return err
}

func main() { shop.Run(scrape) }

func scrape(ctx context.Context, url string) error {
	c, err := factory.New(plainSender{}, headingParser{}, shouter{}, printer{}).Simple(nil)
	if err != nil {
		return err
	}
	_, err = c.RunAndSave(ctx, seeds.URLs(url+"/help/shipping"))
	return err
}
