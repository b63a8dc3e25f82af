package selector_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components/selector"
	"github.com/trawl/trawl/internal/testkit/testenv"
)

// knownMisses are listed in docs/selectors.md.
var knownMisses = []string{"//a/@*", "//processing-instruction()", "id('a1')"}

func TestXPathAgreesWithLibxml2(t *testing.T) {
	body, err := os.ReadFile(testenv.Data(t, "xpath", "doc.html"))
	require.NoError(t, err)
	data, err := os.ReadFile(testenv.Data(t, "xpath", "cases.json"))
	require.NoError(t, err)
	var cases []struct{ XPath, Want string }
	require.NoError(t, json.Unmarshal(data, &cases))
	resp := page(strings.TrimSpace(string(body)))

	var misses []string
	for _, c := range cases {
		got := "ERR"
		if s, err := selector.Compile("xpath:" + c.XPath); err == nil {
			nodes, err := s.Find(resp)
			require.NoError(t, err, c.XPath)
			got = describe(nodes, strings.HasPrefix(c.Want, "="))
		}
		if got != c.Want {
			t.Logf("%s: got %q, want %q", c.XPath, got, c.Want)
			misses = append(misses, c.XPath)
		}
	}
	t.Logf("%d of %d agree", len(cases)-len(misses), len(cases))
	assert.ElementsMatch(t, knownMisses, misses)
}

func describe(nodes []selector.Node, scalar bool) string {
	var words []string
	for _, n := range nodes {
		id, _ := n.Attr("id")
		switch {
		case scalar:
			id = "=" + n.Source()
		case n.AttrName() != "":
			id += "@" + n.AttrName()
		case n.Element() == nil:
			id = "'" + n.Source() + "'"
		}
		words = append(words, id)
	}
	return strings.Join(words, " ")
}
