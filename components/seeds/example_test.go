package seeds_test

import (
	"context"
	"fmt"

	"github.com/trawl/trawl/components/componenttest"
	"github.com/trawl/trawl/components/seeds"
)

// Sitemaps are fetched through a crawl, which here is a fake one.
func ExampleSitemaps() {
	site := componenttest.NewSender().
		On("https://shop.test/robots.txt", componenttest.Answer{Body: "Sitemap: https://shop.test/map.xml"}).
		On("https://shop.test/map.xml", componenttest.Answer{Body: "<urlset><url><loc>https://shop.test/tea</loc></url></urlset>"})
	ctx := componenttest.NewCrawl(site).Context(context.Background())

	for req, err := range seeds.Sitemaps(seeds.URLs("https://shop.test/"), nil)(ctx) {
		fmt.Println(req.URL, err)
	}
	// Output: https://shop.test/tea <nil>
}
