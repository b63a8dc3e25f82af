package xmltree_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/internal/markup/xmltree"
)

func TestWhatSitesGetWrongIsForgiven(t *testing.T) {
	for text, want := range map[string]string{
		"a&#11;b&#x1F;c&#0;&#xFFFE;&#233;": "abcé",
		"a\x0bb\xffc\ufffe":                "ab\ufffdc",
		"1 < 2 <3 ]]> & so":                "1 < 2 <3 ]]> & so",
		"a<!-- x -- y -->b<?php ?>c":       "abc",
		"<![CDATA[&#11; <!-- ]]]>é":        "&#11; <!-- ]é",
	} {
		doc, err := xmltree.Parse(t.Context(), `<?xml version="1.1" encoding="latin1"?><a>`+text+"</a>", nil)
		require.NoError(t, err, text)
		assert.Equal(t, want, doc.FirstChild.FirstChild.Data)
	}
	_, err := xmltree.Parse(t.Context(), "<a><!-- cut", nil)
	assert.ErrorContains(t, err, "ends inside")
}
