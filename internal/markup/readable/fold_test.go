package readable_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/trawl/trawl/internal/markup/readable"
)

func TestFoldLeavesOneSpaceBetweenWords(t *testing.T) {
	pieces := []string{"a", "bc", " ", " ", "\n", "\t", "\u00a0", "\u00ad", "é", "茶", "\x01", "\xff"}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "pieces"), "")
		words := strings.Fields(strings.ReplaceAll(text, "\u00ad", ""))
		require.Equal(t, strings.Join(words, " "), readable.Fold(text))
	})
}
