package convert_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/internal/record/convert"
	"github.com/trawl/trawl/internal/testkit/testenv"
)

// The prices come from shops in many languages, so each language is wrong for
// many of them. A text that has no amount is right if it is refused.
func TestLabelledPrices(t *testing.T) {
	cases, err := os.ReadFile(testenv.Data(t, "prices", "cases.jsonl"))
	require.NoError(t, err)
	for lang, leastRight := range map[string]int{"": 1079, "en": 1108, "de": 1092} {
		var right, wrong, refused int
		for line := range strings.Lines(string(cases)) {
			var c struct {
				Text    string
				Amount  *float64
				Decimal string
			}
			require.NoError(t, json.Unmarshal([]byte(line), &c))
			format := convert.Format{Lang: lang}
			for _, mark := range c.Decimal {
				format.Decimal = mark
			}
			switch got, err := convert.Float(c.Text, format); {
			case err != nil && c.Amount == nil, err == nil && c.Amount != nil && got == *c.Amount:
				right++
			case err != nil:
				refused++
			default:
				wrong++
				t.Logf("lang %q: %v from %s", lang, got, strings.TrimSpace(line))
			}
		}
		t.Logf("lang %q: %d right, %d wrong, %d refused", lang, right, wrong, refused)
		assert.GreaterOrEqual(t, right, leastRight, lang)
		assert.LessOrEqual(t, wrong, 12, lang)
	}
}
