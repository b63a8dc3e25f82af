package content_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components/extract/content"
	"github.com/trawl/trawl/components/parser"
)

func TestAnySelectorGivesMarkdownOrLines(t *testing.T) {
	const (
		web = `<base href="/v2/"><nav><h2>Go</h2><ul><li><a href="a">A</a><li>B*</ul></nav><p title="*x*">Tea</p><pre><code>a
 b</code></pre>`
		api  = `{"body": "<p>Té <b>hot</b></p><p><a href='/c'>Cup</a></p>", "note": "a < b\n\nc*"}`
		feed = `<?xml version="1.0"?><rss><channel><item><description><![CDATA[<p>One</p><p><i>Two</i></p>]]></description></item></channel></rss>`
	)
	types := map[string]string{web: "text/html", api: "application/json", feed: "application/rss+xml"}
	for _, c := range []struct {
		source, spec string
		want         any
	}{
		{web, "v:markdown=nav", "## Go\n\n- [A](https://site.test/v2/a)\n- B\\*"},
		{web, "v:lines=nav", "Go\nA\nB*"},
		{web, "v:text=nav", "Go A B*"},
		{web, "v:[]markdown=//li", []any{"[A](https://site.test/v2/a)", `B\*`}},
		{web, "v:markdown=p::attr(title)", `\*x\*`},
		{web, "v:markdown=code", "```\na\n b\n```"},
		{web, `v:markdown=nav::regexp(## (.*))`, "Go"},
		{web, "v:markdown=aside", nil},
		{api, "v:markdown=path:body", "Té **hot**\n\n[Cup](https://site.test/c)"},
		{api, "v:lines=path:body", "Té hot\nCup"},
		{api, "v:lines=path:note", "a < b\n\nc*"},
		{api, "v:markdown=path:note", "a &lt; b\n\nc\\*"},
		{feed, "v:markdown=//description", "One\n\n*Two*"},
	} {
		field, err := parser.ParseField(c.spec)
		require.NoError(t, err)
		resp := page(c.source)
		resp.Header = http.Header{"Content-Type": {types[c.source]}}
		parsed, err := parser.Fields([]parser.Field{{Name: "url"}, field}, &parser.Options{Extract: content.Fields()}).Parse(t.Context(), resp)
		require.NoError(t, err, c.spec)
		assert.Equal(t, c.want, parsed.Items[0].Get("v"), c.spec)
	}
}

func TestAStructTakesMarkdown(t *testing.T) {
	type post struct {
		Body string `css:"#content" type:"markdown"`
	}
	parsed, err := parser.Struct[post](&parser.Options{Extract: content.Fields()}).Parse(t.Context(), page(`<div id=content><h2>Tea</h2></div>`))
	require.NoError(t, err)
	assert.Equal(t, []post{{"## Tea"}}, parsed.Items)
	assert.ErrorContains(t, parser.Struct[post](nil).Check(), "content.Fields()")
}
