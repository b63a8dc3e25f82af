package readable_test

import (
	"strings"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"
	"pgregory.net/rapid"

	"github.com/trawl/trawl/internal/markup/readable"
)

// first parses source and returns its first element of that name.
func first(t testing.TB, name, source string) *html.Node {
	doc, err := html.Parse(strings.NewReader(source))
	require.NoError(t, err)
	for n := range doc.Descendants() {
		if n.Type == html.ElementNode && n.Data == name {
			return n
		}
	}
	return nil
}

const mug = `<div><h2>Mug</h2><p>Blue<br>La<b>rge</b></p><script>x=1</script></div>`

func TestTextSeparatesBlocksAndLeavesOutCode(t *testing.T) {
	for source, want := range map[string]string{
		mug:                                      "Mug Blue Large",
		"<p> a \n\t b&nbsp;\u2003c </p>":         "a b c",
		"<table><tr><td>1<td>2<tr><th>3</table>": "1 2 3",
		"a<style>b</style><template>c</template><!--d--><iframe><p>e</iframe>f": "af",
		"Sil&shy;be<wbr>n <i></i> <span>x</span>y":                              "Silben xy",
		"<pre>a\n  b</pre>": "a b",
	} {
		assert.Equal(t, want, readable.Text(first(t, "body", source)), source)
	}
	assert.Empty(t, readable.Text(nil))
}

func TestCodeAskedForDirectlyIsKeptAsWritten(t *testing.T) {
	script := first(t, "script", "<script>\n// a\nx = 'b  c'\n</script>")
	assert.Equal(t, "// a\nx = 'b  c'", readable.Text(script))
	assert.Equal(t, "// a\nx = 'b  c'", readable.Text(script.FirstChild))
	assert.Equal(t, "a b", readable.Text(first(t, "template", "<template><p>a<p>b</template>")))
}

func TestLines(t *testing.T) {
	body := first(t, "body", mug+"<table><tr><td>1<td>2<tr><td>3</table><pre>a\n  <b>b</b>\n</pre>c")
	assert.Equal(t, "Mug\nBlue\nLarge\n1 2\n3\na\n  b\nc", readable.Lines(body))
}

func TestTextSharesNoMemoryWithTheTree(t *testing.T) {
	p := first(t, "p", "<p>word")
	assert.NotSame(t, unsafe.StringData(p.FirstChild.Data), unsafe.StringData(readable.Text(p)))
}

func TestFoldAgreesWithFields(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := rapid.StringOf(rapid.RuneFrom([]rune("ab é語\x01\t\n\r\u00a0\u2009\u3000"))).Draw(t, "s")
		assert.Equal(t, strings.Join(strings.Fields(s), " "), readable.Fold(s))
	})
}

func BenchmarkText(b *testing.B) {
	div := first(b, "div", mug)
	b.ReportAllocs()
	for b.Loop() {
		readable.Text(div)
	}
}
