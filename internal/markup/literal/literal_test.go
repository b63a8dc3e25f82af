package literal_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"
	"pgregory.net/rapid"

	"github.com/trawl/trawl/internal/markup/literal"
	"github.com/trawl/trawl/internal/markup/page"
)

func outline(n *html.Node) (out string) {
	for c := range n.ChildNodes() {
		switch c.Type {
		case html.ElementNode:
			out += fmt.Sprintf("%s%q(%s)", c.Data, c.Attr, outline(c))
		case html.CommentNode:
			out += fmt.Sprintf("!%q", c.Data)
		default:
			out += fmt.Sprintf("%q", c.Data)
		}
	}
	return out
}

func TestAnyTreeComesBackAsItWasWritten(t *testing.T) {
	names := rapid.SampledFrom(strings.Fields("a p div table tr td form select h1 li b pre textarea title iframe body plaintext my-card"))
	texts := rapid.StringOfN(rapid.RuneFrom([]rune("<>&\"'-!/ \r\nampé;")), 1, 8, -1)
	var write func(t *rapid.T, w *literal.Writer, depth int) string
	write = func(t *rapid.T, w *literal.Writer, depth int) (want string) {
		for range rapid.IntRange(0, depth).Draw(t, "children") {
			name, text := names.Draw(t, "name"), texts.Draw(t, "text")
			attrs := []html.Attribute{{Key: "title", Val: text}}
			w.Text(text)
			w.Comment(text)
			w.Start(name, attrs)
			want += fmt.Sprintf("%q!%q%s%q(%s)", text, text, name, attrs, write(t, w, depth-1))
			w.End()
		}
		return want
	}
	rapid.Check(t, func(t *rapid.T) {
		w := literal.NewWriter()
		want := write(t, w, 4)
		root, err := page.New("http://shop.test/", "text/html", w.Bytes()).Tree(context.Background())
		require.NoError(t, err)
		require.Equal(t, want, outline(root))
	})
}

func TestCodeCannotEndItsElement(t *testing.T) {
	w := literal.NewWriter()
	w.Start("script", nil)
	w.Text(`{"a": "<!--<script> & </scr`)
	w.Text(`ipt>"}`)
	w.End()
	w.Start("br", nil)
	w.End()
	w.Text("after")
	root, err := literal.Parse(string(w.Bytes()))
	require.NoError(t, err)
	assert.JSONEq(t, `{"a": "<!--<script> & </script>"}`, root.FirstChild.FirstChild.Data)
	assert.Equal(t, "after", root.LastChild.Data)
}

func TestSVGIsAsTheParserGivesIt(t *testing.T) {
	const svg = `<svg viewBox="0 0 1 1"><title>t</title><use xlink:href="#a"></use><foreignObject><p>x</p></foreignObject></svg>`
	want, err := html.Parse(strings.NewReader(svg))
	require.NoError(t, err)
	got, err := literal.Parse("<html><head></head><body>" + svg + "</body></html>")
	require.NoError(t, err)
	assert.Equal(t, want, got)
}

func TestATreeHasLimits(t *testing.T) {
	_, err := literal.Parse(strings.Repeat("<b>", 20_001))
	require.ErrorContains(t, err, "open at once")
	_, err = literal.Parse(strings.Repeat("<br>", literal.MaxNodes+1))
	require.ErrorContains(t, err, "nodes")
}

func TestOnlyARenderedPagesLinksKeepTheirRoutes(t *testing.T) {
	const links = `<a href="#/a"></a><a href="#!b"></a><a href="#/"></a><a href="/c#top"></a>`
	w := literal.NewWriter()
	w.Markup(links)
	for body, want := range map[string]string{
		links:             "[{http://a.test/ false} {http://a.test/c false}]",
		string(w.Bytes()): "[{http://a.test/#/a false} {http://a.test/#!b false} {http://a.test/ false} {http://a.test/c false}]",
	} {
		found, err := page.New("http://a.test/", "text/html", []byte(body)).Links(context.Background(), nil)
		require.NoError(t, err)
		assert.Equal(t, want, fmt.Sprint(found))
	}
}
