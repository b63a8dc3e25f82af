package auto_test

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/auto"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/components/parser"
)

// anyPage draws tag soup, parts of which repeat.
func anyPage(t *rapid.T, label string) *components.Response {
	piece := rapid.SampledFrom([]string{
		`<div class="card">`, `<div>`, `</div>`, `<ul>`, `<li>`, `</ul>`, `<table>`, `<tr>`, `<td>`, `<th>`, `</table>`, `<dt>`, `<dd>`, `<p>`, `<br>`,
		`<h1>`, `<h3>`, `</h3>`, `<a href="/#">`, `</a>`, `<b>`, `</b>`, `<del>`, `<span class="price">`, `</span>`, `<img src="/#.png">`, `<i hidden>`, `</i>`,
		`<x:y"z a="b">`, `<meta content="Green tea #">`, `<script>var a = [{name: "x", n: #}, {}, []]</script>`,
		`Green tea #`, `Green tea #`, `$#.50`, `Origin:`, `Origin: Uji #`, `2025-01-0#`, ` `,
	})
	var body strings.Builder
	for _, part := range rapid.SliceOfN(rapid.SliceOfN(piece, 0, 12), 1, 4).Draw(t, label) {
		body.WriteString(thrice(strings.Join(part, "")))
	}
	return page("https://shop.test/", body.String())
}

func TestWhatIsFoundOnAnyPageCanBeRun(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		resp := anyPage(t, "page")
		if l, err := auto.FindList(resp); err == nil {
			parsed, err := auto.Parser(nil, nil).Parse(context.Background(), resp)
			require.NoError(t, err, l)
			require.NotEmpty(t, parsed.Items, l)
		}
		examples := []auto.Example{{Name: "name", Values: []string{"Green tea 1"}}, {Name: "all", Type: "[]text", Values: []string{"Green tea 1", "Green tea 3"}}}
		if l, err := auto.Learn(resp, examples[:rapid.IntRange(1, 2).Draw(t, "examples")]); err == nil {
			require.NoError(t, parser.Fields(l.Fields, &parser.Options{Each: l.Each}).Check(), l)
		}
		_, err := auto.Find(resp, "tea 2")
		require.NoError(t, err)
	})
}

func TestAnyRedesignGivesProposalsThatCanBeRun(t *testing.T) {
	fields := []parser.Field{
		{Name: "name", Selector: "h3, b"}, {Name: "link", Selector: "a::attr(href)"}, {Name: "price", Selector: ".price", Type: "float"},
		{Name: "all", Selector: "li, td", Type: "[]text"}, {Name: "count", Selector: "count(.//a)"}, {Name: "own", Selector: "p::text"},
	}
	rapid.Check(t, func(t *rapid.T) {
		each := rapid.SampledFrom([]string{"", "div", "html", "a::attr(href)"}).Draw(t, "each")
		w := auto.Watch("any", parser.Fields(fields, &parser.Options{Each: each, Follow: "a"}))
		kept, after := memory{}, anyPage(t, "after")
		_, _ = w.Parse(crawl.WithRememberer(context.Background(), kept), anyPage(t, "before")) // items may fail
		sender := components.SendFunc(func(context.Context, *components.Request) (*components.Response, error) { return after, nil })
		proposals, _ := w.Mend(context.Background(), sender, kept) // nothing may have been kept
		for _, p := range proposals {
			require.Equal(t, p.New == "", p.Tag() == "", p.New)
		}
	})
}

var recordParts = []string{
	`<h3><a href="/#">Green tea #</a></h3>`, `<p>Grassy #</p>`, `<p><b>Phone:</b> 555-010#</p>`, `<p><em>March #, 2025</em></p>`, `<br>Line #<br>`,
	`<span class="price">$#.50</span>`, `<del><span class="price">$#9</span></del>`, `<p class="price">#<sup>€50</sup> <i>Ex tax: $#</i></p>`,
	`<li>#0 beds`, `<li class="f f-a"><b class="v">A #</b>`, `<div><b>Lot</b><p>L-#</p></div>`, `<a href="?page=#">#</a>`, `<a href="/#.pdf">Minutes</a>`,
	`<td>Hill #`, `<td rowspan=2>Week #`, `<td colspan=2><a href="/#">Lot #</a>`, `<th>Tea #`, `<td><img src="/#.jpg">`, `<dd class="notes">Sweet #`, `<ol><li class="tea">`,
}

// drawList returns a list whose records are made of the same few parts, some of which they lack.
func drawList(t *rapid.T) string {
	frame := rapid.SampledFrom([][2]string{
		{"", ""}, {"", `</div><div class="tea">`}, {"<ul>", `<li class="tea">`}, {"<dl>", `<dt>Tea #`}, {"<table>", "<tr>"},
		{`<table><tr><th>Tea<th>Garden<th>Kilos`, "<tr>"}, {`<table><tr><th rowspan=2>Tea<th colspan=2>Kilos<tr><th>Spring<th>Autumn`, "<tr>"},
	}).Draw(t, "frame")
	body, parts := frame[0], rapid.SliceOfN(rapid.SampledFrom(recordParts), 1, 6).Draw(t, "parts")
	for n := range rapid.IntRange(2, 7).Draw(t, "records") {
		record := frame[1]
		for _, part := range parts {
			if rapid.IntRange(0, 5).Draw(t, "has") < 5 {
				record += part
			}
		}
		body += numbered(record, strconv.Itoa(n+1))
	}
	return body
}

func TestAnyListThatIsFoundOrLearntGivesItems(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		resp := page("https://shop.test/", drawList(t))
		check := func(l auto.Layout) {
			parsed, err := parser.Fields(l.Fields, &parser.Options{Each: l.Each}).Parse(t.Context(), resp)
			_, onlyItemsFail := errors.AsType[components.ItemErrors](err)
			require.True(t, err == nil && len(parsed.Items) > 0 || onlyItemsFail, "%s: %v", l, err)
		}
		if l, err := auto.FindList(resp); err == nil {
			check(l)
		}
		value := rapid.SampledFrom([]string{"Green tea 2", "Grassy 1", "555-0102", "$2.50", "Hill 2", "Week 1", "20 beds", "L-2"}).Draw(t, "value")
		if l, err := auto.Learn(resp, []auto.Example{{Name: "value", Values: []string{value}}}); err == nil {
			check(l)
		}
	})
}
