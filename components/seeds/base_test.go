package seeds

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAFeedIsReadPastBadCharactersAndKeepsItsBases(t *testing.T) {
	const feed = `<?xml version="1.1"?><feed xml:base="/a/"><entry><title>&#11; 1 < 2</title><link xml:base="b/" href="one"/></entry>` +
		`<entry><link href="two"/></entry></feed>`
	var got []entry
	require.NoError(t, readSitemap(strings.NewReader(feed), -1, func(e entry) bool {
		got = append(got, e)
		return true
	}))
	assert.Equal(t, []entry{{loc: "one", bases: []string{"/a/", "b/"}}, {loc: "two", bases: []string{"/a/"}}}, got)
}
