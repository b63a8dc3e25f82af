package selector_test

import (
	"fmt"
	"log"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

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

// BenchmarkSiblings shows that ten times the rows take ten times as long.
func BenchmarkSiblings(b *testing.B) {
	for _, rows := range []int{10_000, 100_000} {
		root, err := selector.Markup(page("<table>" + strings.Repeat("<tr><td>1<td><a href=/x>x</a>", rows)))
		require.NoError(b, err)
		for _, text := range []string{
			"td a", "tr:nth-child(odd)", "caption ~ tr", "//a", "//tr/td[2]", "//tr[last()]", "//td | //a",
			"//tr/following-sibling::tr[1]", "//td[contains(., 'x')]", "(//a)[last()]", "//a/../..", "count(//a)",
			"tr:not(:nth-last-child(odd))", "//tr[position()>1 and position()<last()]", "//td/../td[2]", "//tr/preceding-sibling::tr[1]",
		} {
			s := compile(b, text)
			b.Run(fmt.Sprint(strings.ReplaceAll(text, "/", "∕"), "/", rows), func(b *testing.B) {
				for b.Loop() {
					_, err := s.All(root)
					require.NoError(b, err)
				}
			})
		}
	}
}
