package traps

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestNoDateIsPassedOver(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`(\d{1,4}|[-/.:, ]|may ){1,8}`).Draw(t, "text")
		require.True(t, mayHoldDate(text) || !dates().MatchString(text))
	})
}
