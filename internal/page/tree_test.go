package page

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"
	"pgregory.net/rapid"
)

// nodes describes each node in document order, with its depth.
func nodes(n *html.Node, depth int, all []string) []string {
	all = append(all, fmt.Sprintf("%s|%d|%d|%s|%q", n.Data, depth, n.Type, n.Namespace, n.Attr))
	for child := range n.ChildNodes() {
		all = nodes(child, depth+1, all)
	}
	return all
}

func checkBuild(t require.TestingT, name, text string) {
	want, wantErr := html.Parse(strings.NewReader(text))
	got, err := build(text)
	if require.Equal(t, wantErr, err, name); err == nil {
		require.Equal(t, nodes(want, 0, nil), nodes(got, 0, nil), name)
	}
}

// checkOpening reports whether there was an opening to check.
func checkOpening(t require.TestingT, name, text string, names ...string) bool {
	part := opening(text, names, len(text))
	if part == nil {
		return false
	}
	whole, err := parse(text)
	require.NoError(t, err, name)
	through := func(root *html.Node) (all []string) {
		for n := range root.Descendants() {
			if n.Type == html.ElementNode && hasName(names, n.Data) {
				n.AppendChild(&html.Node{Data: marker()})
			}
		}
		all = nodes(root, 0, nil)
		for len(all) > 0 && !strings.HasPrefix(all[len(all)-1], marker()) {
			all = all[:len(all)-1]
		}
		return all
	}
	require.Equal(t, through(whole), through(part), name)
	return true
}

// A sample is read, unless TRAWL_ALL_PAGES is set.
func TestShortCutsGiveTheParsersTreeOnRealPages(t *testing.T) {
	limit := 4
	if os.Getenv("TRAWL_ALL_PAGES") != "" {
		limit = 1 << 20
	}
	for name, pattern := range corpora {
		t.Run(name, func(t *testing.T) {
			pages, openings := corpus(t, pattern, limit), 0
			for name, body := range pages {
				text := New(pageURL, "text/html", body).Text()
				checkBuild(t, name, text)
				checkOpening(t, name, text, "meta", "time", "h2")
				if checkOpening(t, name, text, "h1", "title") {
					openings++
				}
			}
			require.NotZero(t, openings)
			t.Log(len(pages), "pages,", openings, "openings")
		})
	}
}

func generated(t *rapid.T, from []string) string {
	return strings.Join(rapid.SliceOfN(rapid.SampledFrom(from), 0, 12).Draw(t, "page"), "")
}

func TestLiftingScriptsChangesNoTree(t *testing.T) {
	long := strings.Repeat("a<b &amp; ", 30)
	from := slices.Concat(snippets, []string{
		long, "\r\n", "\r", "\x00", "<script>" + long, "<style>" + long, "<script>" + long + "</script>", "<style/>" + long + "</style >",
		"<SCRIPT ", "<STYLE ", "<SVG>", "<math>", "<table>", "<select>", "<template>", "<frameset>", "<plaintext>", "<xmp>", `<p a="`,
	})
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			text := generated(t, from)
			checkBuild(t, text, text)
		}
	})
	_, lifted := lift("<style>" + long + "</style><!-- <script>" + long + "</script> --><script>short</script>")
	require.Len(t, lifted, 1)
}

func TestAnOpeningIsTheStartOfTheWholeTree(t *testing.T) {
	from := slices.Concat(snippets, strings.Fields(`<h1> </h1> <H1>x</H1> <h1>y</h1> <h2> </h2> <meta> <li> </li> <p> </p> <table> </table>
		<td> <tr> <caption> <form> </form> <select> </select> <option> <template> </template> <svg> </svg> <foreignObject> <math> <mi>
		<body> </body> </html> <head> </head> <frameset> <i> </i> <nobr> <object> </object> <button> <pre> <noscript> </noscript>`),
		[]string{`<body id=b>`, `<html lang=de>`, `<h1 title=">">`, "\n"})
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			text := generated(t, from) + "<h1>z</h1>" + generated(t, from)
			checkOpening(t, text, text, rapid.SampledFrom([][]string{{"h1"}, {"h1", "meta"}, {"li", "form"}, {"td", "title"}}).Draw(t, "names")...)
		}
	})
}

func TestTreeThroughStopsEarlyOnlyWhenItCan(t *testing.T) {
	for name, wantEnd := range map[string]bool{"h1": false, "h3": false, "h2": true, "b": true, "p": true} {
		text := "<body><h1>Top</h1>" + strings.Repeat("filler ", 10) + "<h2>End</h2>"
		root, err := New(pageURL, "text/html", []byte(text)).TreeThrough([]string{name})
		require.NoError(t, err)
		require.Equal(t, wantEnd, strings.Contains(strings.Join(nodes(root, 0, nil), ""), "End"), name)
	}
}
