package page

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"
	"pgregory.net/rapid"
)

func TestAttributesAreReadAsTheTokenizerReadsThem(t *testing.T) {
	pieces := []string{
		" ", " ", " a=", " b=", " B", " data-x", `"x y"`, `'z'`, "v", "=", `"`, "'", "/", ">", "\n", "\r", "\x00", "é", "<",
		"&", "&amp;", "&lt;", "&#39;", "&copy=", "&copy", "&notit;", ";",
	}
	rapid.Check(t, func(t *rapid.T) {
		for range 50 {
			z := html.NewTokenizer(strings.NewReader("<p " + strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 8).Draw(t, "tag"), "") + ">"))
			if z.Next() == html.ErrorToken {
				continue
			}
			source := string(z.Raw())
			got := new(attrReader).read(source, len("<p"), nil)
			require.Equal(t, z.Token().Attr, got, "%q", source)
		}
	})
}
