package page

import (
	"compress/gzip"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"
	"pgregory.net/rapid"

	"github.com/trawl/trawl/internal/testkit/testenv"
)

var everyPage = flag.Int("every", 100, "check one in this many saved pages")

// outline has a line for each node, with all that it holds.
func outline(lines []string, n *html.Node, depth int) []string {
	lines = append(lines, fmt.Sprintf("%d %d %s %s %q %q", depth, n.Type, n.Namespace, n.DataAtom, n.Data, n.Attr))
	for c := range n.ChildNodes() {
		lines = outline(lines, c, depth+1)
	}
	return lines
}

// isTidy reports whether buildTidy takes a page, and checks its tree against the parser's.
func isTidy(t require.TestingT, source, name string) bool {
	tidy := buildTidy(source, maxStep)
	if tidy == nil {
		return false
	}
	parsed, err := html.Parse(strings.NewReader(source))
	require.NoError(t, err)
	want, got := outline(nil, parsed, 0), outline(nil, tidy, 0)
	for i := range min(len(want), len(got)) {
		if want[i] != got[i] {
			require.Equal(t, want[i], got[i], "node %d of %s", i, name)
		}
	}
	require.Len(t, got, len(want), name)
	return true
}

func TestATidyTreeIsTheParsers(t *testing.T) {
	pieces := strings.Fields(`<!doctype> <!DOCTYPE+html> <html> <html+lang=en> <head> </head> <body> </body> </html>
		<!--a&amp;--> <!--> <!---> <!--b--!> <!-- <?x?> <!x> </> </1> <![CDATA[a]]> < a &amp; &lt &#10; &#13; &#32; &#0; &nGt; é
		<p> </p> <div> </div> <span> </span> </x> <x-y+B=1+a="&quot;"+b=2> </x-y> <a+id=1+href=?a&copy=1> </a> <b+z+a> </b> <br> </br> <img/> <hr>
		<ul> <li> </li> </ul> <dl><dt> <dd> </dl> <h1> </h1> </h2> <pre> </pre> <textarea> </textarea> <title> </title> <script> </script>
		<style/> </style> <noscript> </noscript> <iframe> </iframe> <meta> <link> <template> </template> <form> </form> <button> </button>
		<table> <caption> <col> <tbody> <tr> <td> <th> </td> </tr> </table> <select> <option> <optgroup> </select> <input> <object> </object>
		<svg+viewbox=1+xlink:href=a> </svg> <svg/> <clippath> </clippath> <path/> <foreignobject> <desc> <image> <ruby> <rt> <address> <math>`)
	pieces = append(pieces, " ", "\n", "\r\n", "\r")
	starts := []string{"", "<body>", "<!doctype html>\n<html>\n<head>", "<div><svg>", "<table><tr><td>", "<p></body>", "<template>"}
	rapid.Check(t, func(t *rapid.T) {
		source := rapid.SampledFrom(starts).Draw(t, "start")
		for _, piece := range rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 30).Draw(t, "pieces") {
			// A piece that needs repairs is left out, or few pages would be tidy.
			longer := source + strings.ReplaceAll(piece, "+", " ")
			if isTidy(t, longer, longer) || isTidy(t, longer+"<p>", longer+"<p>") {
				source = longer
			}
		}
	})
}

func TestMostSavedPagesAreTidy(t *testing.T) {
	paths, err := filepath.Glob(testenv.Data(t, "*", "*", "*.html.gz"))
	require.NoError(t, err)
	var tidy, all int
	for i := 0; i < len(paths); i += *everyPage {
		f, err := os.Open(paths[i])
		require.NoError(t, err)
		r, err := gzip.NewReader(f)
		require.NoError(t, err)
		source, err := io.ReadAll(r)
		require.NoError(t, err)
		require.NoError(t, f.Close())
		all++
		if isTidy(t, strings.ToValidUTF8(strings.TrimPrefix(string(source), "\ufeff"), "?"), paths[i]) {
			tidy++
		}
	}
	t.Logf("%d of %d pages", tidy, all)
	assert.Greater(t, 2*tidy, all)
}
