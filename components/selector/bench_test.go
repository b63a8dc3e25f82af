package selector_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components/selector"
)

// onTables runs each selector on a long table, and on one ten times as long.
func onTables(b *testing.B, texts []string, run func(s *selector.Selector, root selector.Node) error) {
	for _, rows := range []int{10_000, 100_000} {
		root, err := selector.Markup(page("<h2>A</h2><table><tr class=head><th>A<th>B" +
			strings.Repeat("<tr><td>1<td><a href=/x>x</a>", rows) + "<tr class=foot><th>Z</table><p>End"))
		require.NoError(b, err)
		for _, text := range texts {
			s := compile(b, text)
			b.Run(fmt.Sprint(strings.ReplaceAll(text, "/", "∕"), "/", rows), func(b *testing.B) {
				for b.Loop() {
					require.NoError(b, run(s, root))
				}
			})
		}
	}
}

// BenchmarkSiblings shows that ten times the rows take ten times as long.
func BenchmarkSiblings(b *testing.B) {
	onTables(b, []string{
		"td a", "tr:nth-child(odd)", "caption ~ tr", "tr:not(:nth-last-child(odd))",
		".head ~ tr:not(.foot ~ tr)", ".head ~ tr:nth-child(even)", ":nth-of-type(2n)", "tr:has(~ .foot)", ":nth-last-child(odd of :has(td))",
		"//a", "//tr/td[2]", "//tr[last()]", "//td | //a", "//tr/following-sibling::tr[1]", "//td[contains(., 'x')]",
		"//tr[th or not(@class)]", "//td[text()='1']", "//tr[td/a]",
		"(//a)[last()]", "//a/../..", "//tr[position()>1 and position()<last()]", "//td/../td[2]", "//tr/preceding-sibling::tr[1]",
		"count(//td | //th)", "concat(//tr[last()], '')", "//td/following::a", "//tr[count(preceding-sibling::tr[th]) = 1]",
		"//td[count(//th[.='B']/preceding-sibling::th) + 1]",
	}, func(s *selector.Selector, root selector.Node) error {
		_, err := s.All(root)
		return err
	})
}

// BenchmarkSiblingsAsBlocks shows the same for a field that is read from each row.
func BenchmarkSiblingsAsBlocks(b *testing.B) {
	each := compile(b, "tr")
	onTables(b, []string{
		"~ .foot", ":until(tr) td", ":cell(2)", ".head ~ tr td", "table:has(.foot) td", "tr:nth-child(odd) td", "./following-sibling::tr[1]",
		"./preceding::h2[1]", "./preceding-sibling::tr[th][1]", "./following-sibling::tr[th][1]/th", "./following::a/@href",
		"./ancestor::table//th[2]", "../tr[last()]", "count(preceding-sibling::tr)",
	}, func(s *selector.Selector, root selector.Node) error {
		blocks, err := each.All(root)
		for i := 0; i < len(blocks) && err == nil; i++ {
			_, _, err = s.First(blocks[i])
		}
		return err
	})
}
