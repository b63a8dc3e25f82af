package naming_test

import (
	"net/url"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	"github.com/trawl/trawl/internal/naming"
)

func TestSegment(t *testing.T) {
	for in, want := range map[string]string{
		"shop.test": "shop.test", "Crème 茶-1_a.jpg": "Crème 茶-1_a.jpg", "console": "console",
		"": "%empty", "..": "%2E%2E", ".git": "%2Egit", "a/b\\c": "a%2Fb%5Cc", "a ": "a%20", "-rf": "%2Drf",
		"nul.txt": "%6Eul.txt", "COM¹": "%43OM¹", "a\x1b\u202e": "a%1B%E2%80%AE", "50%": "50%25",
	} {
		assert.Equal(t, want, naming.Segment(in))
	}
	long := strings.Repeat("茶", 200)
	assert.NotEqual(t, naming.Segment(long+"1.jpg"), naming.Segment(long+"2.jpg"))
	assert.Equal(t, ".jpg", filepath.Ext(naming.Segment(long+".jpg")))
}

func TestSegmentsAreSafeAndDistinct(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := rapid.OneOf(rapid.StringN(1, 300, -1), rapid.StringMatching(`[./\\% a]{1,5}`)).Draw(t, "s")
		name := naming.Segment(s)
		assert.True(t, filepath.IsLocal(name) && filepath.Base(name) == name && name[0] != '.' && utf8.ValidString(name) && len(name) <= 160, name)
		if !strings.Contains(name, "%~") {
			back, _ := url.PathUnescape(name)
			assert.Equal(t, s, back)
		}
	})
}
