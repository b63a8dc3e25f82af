package content_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/extract"
	"github.com/trawl/trawl/components/extract/content"
	"github.com/trawl/trawl/internal/testkit/testenv"
)

// BenchmarkField times every ready-made field, of both packages, on news pages
// whose trees are built already, and the building of a tree.
func BenchmarkField(b *testing.B) {
	files, err := os.ReadDir(testenv.Data(b, "articles", "html"))
	require.NoError(b, err)
	var pages []*components.Response
	for _, f := range files {
		resp := savedPage(b, "articles", f.Name())
		resp.URL, resp.Request = "https://www.site.test/news/2021/flood", &components.Request{Seed: "https://site.test/"}
		for _, name := range []string{"Server", "Last-Modified", "Expires"} {
			resp.Header.Set(name, "Thu, 04 Mar 2021 10:00:00 GMT")
		}
		_, err := resp.HTML()
		require.NoError(b, err)
		pages = append(pages, resp)
	}
	arguments := strings.NewReplacer("header:NAME", "header:Server", "og:NAME", "og:image", "NAME", "robots",
		"PATH", "publisher.name", "TERM", "people", ":N", ":1")
	run := func(name string, get extract.Func) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				resp := pages[i%len(pages)]
				if name == "tree" || name == "title" || name == "links" || name == "html" { // a response remembers these
					resp = &components.Response{URL: resp.URL, Header: resp.Header, Body: resp.Body}
				}
				if _, err := get(resp); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	run("tree", func(resp *components.Response) (any, error) { return resp.HTML() })
	for _, usage := range extract.List() {
		field, ok := content.Fields()[usage.Spec]
		if !ok {
			field, err = extract.Lookup(arguments.Replace(usage.Spec))
			require.NoError(b, err)
		}
		run(usage.Spec, field.Get)
	}
}
