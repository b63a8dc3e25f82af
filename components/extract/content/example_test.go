package content_test

import (
	"context"
	"fmt"

	"github.com/trawl/trawl/components/componenttest"
	"github.com/trawl/trawl/components/extract/content"
	"github.com/trawl/trawl/components/parser"
)

func ExampleFields() {
	page := componenttest.Response("https://news.test/tea",
		`<meta name="author" content="The tea desk"><nav>Home</nav><p>Sencha is steamed, not roasted.</p>`)
	p := parser.Fields([]parser.Field{{Name: "author"}, {Name: "text"}}, &parser.Options{Extract: content.Fields()})
	parsed, err := p.Parse(context.Background(), page)
	fmt.Println(parsed.Items[0].Get("author"), "-", parsed.Items[0].Get("text"), err)
	// Output: The tea desk - Sencha is steamed, not roasted. <nil>
}
