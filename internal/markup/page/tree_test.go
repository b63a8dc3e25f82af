package page

import (
	"context"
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
	m := startMeter(context.Background(), text)
	defer m.stop()
	got, err := m.build(text)
	if require.Equal(t, wantErr, err, name); err == nil {
		require.Equal(t, nodes(want, 0, nil), nodes(got, 0, nil), name)
	}
}

// A sample is read, unless TRAWL_ALL_PAGES is set.
func TestCuttingScriptsChangesNoRealPage(t *testing.T) {
	limit := 4
	if os.Getenv("TRAWL_ALL_PAGES") != "" {
		limit = 1 << 20
	}
	for name, pattern := range corpora {
		t.Run(name, func(t *testing.T) {
			for name, body := range corpus(t, pattern, limit) {
				checkBuild(t, name, New(pageURL, "text/html", body).Text())
			}
		})
	}
}

func generated(t *rapid.T, from []string) string {
	return strings.Join(rapid.SliceOfN(rapid.SampledFrom(from), 0, 12).Draw(t, "page"), "")
}

func TestCuttingScriptsChangesNoTree(t *testing.T) {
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
	_, scripts := cutScripts("<style>" + long + "</style><!-- <script>" + long + "</script> --><script>short</script>")
	require.Len(t, scripts, 1)
}
