package selector_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/selector"
)

func TestMarkupForStopsEarlyAndFindsTheSame(t *testing.T) {
	page := `<meta name=a content=b><body><div><h1 id=t>Top</h1>` + strings.Repeat("<p>filler", 50) + `<hr class=end></div>End`
	for text, early := range map[string]bool{
		"h1": true, "div > h1#t::text, meta[name='a:b']::attr(content)": true, "//div[1]/h1[@id='t']/@id": true, "h2": true,
		"h1:last-child": false, "div:has(hr) h1": false, "//div[hr]/h1": false, "//h1/..": false, "h1, .end": false, "h1 ~ hr": false, ".": false,
	} {
		s, err := selector.Compile(text)
		require.NoError(t, err)
		root, err := selector.MarkupFor(s)(&components.Response{Body: []byte(page)})
		require.NoError(t, err)
		require.Equal(t, early, !strings.Contains(root.Text(), "End"), text)
		got, err := s.All(root)
		require.NoError(t, err)
		want, err := s.Find(&components.Response{Body: []byte(page)})
		require.NoError(t, err)
		require.Len(t, got, len(want), text)
		for i := range want {
			require.Equal(t, want[i].Text(), got[i].Text(), text)
		}
	}
}
