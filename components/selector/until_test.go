package selector_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components/selector"
)

func TestUntilReadsTheSiblingsOfOneRecord(t *testing.T) {
	blocks, err := compile(t, "h3").Find(page(`<div>
		<h3><a>own</a></h3><p id=x>a<p>b <a>1</a></p><ul><li><p>c</ul>
		<h3>none</h3>
		<h3>last</h3><p><a>2</a><h2>Other</h2><p>d</div><p>outside`))
	require.NoError(t, err)
	for text, want := range map[string][3]string{
		":until(h3) p":                    {"a|b 1|c", "", "2|d"},
		":until(h2, h3) > p":              {"a|b 1", "", "2"},
		":until(h3)>p + p":                {"b 1", "", ""},
		":until(h3) a":                    {"1", "", "2"},
		":until(h3) div p":                {"", "", ""},
		":until(h2, h3)":                  {"a|b 1|c", "", "2"},
		":until(h3)::text":                {"a|b", "", "Other|d"},
		":until(h3) ::attr(id)":           {"x", "", ""},
		":until(h3) li, :until(h3) a":     {"1|c", "", "2"},
		`:until(h3) > p:matchesOwn(\S)`:   {"a|b 1", "", "d"},
		":until(:has(a), h3) :not(li, b)": {"a", "", ""},
	} {
		for i, block := range blocks {
			all, err := compile(t, text).All(block)
			require.NoError(t, err)
			assert.Equal(t, want[i], texts(all), "%s from block %d", text, i)
		}
	}
}

func TestUntilStandsAtTheStart(t *testing.T) {
	for _, text := range []string{"p:until(h3)", ":until(h3)p", ":until(h3) + p", ":until() p", ":until", ":until(h3) p, a", "a, :until(h3) p", ":until(h3) p, :until(h2) a"} {
		_, err := selector.Compile(text)
		assert.ErrorContains(t, err, ":until(SELECTOR) must stand alone at the start", text)
	}
}
