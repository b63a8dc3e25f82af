package selector

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTextIsNoSibling(t *testing.T) {
	doc, err := Fragment("Price <p><b>1</b></p>")
	require.NoError(t, err)
	s, err := Compile(`:contains("Price") ~ p b`)
	require.NoError(t, err)
	_, found, err := s.First(HTML(doc.tree.LastChild))
	require.NoError(t, err)
	require.False(t, found)
}

func TestManyBlocksShareATestOfTheirAncestor(t *testing.T) {
	rows := strings.Repeat("<tr><td>1", manyBlocks)
	doc, err := Fragment("<table>" + rows + "<tr class=foot></table><table>" + rows + "</table>")
	require.NoError(t, err)
	each, err := Compile("tr")
	require.NoError(t, err)
	blocks, err := each.All(doc)
	require.NoError(t, err)
	s, err := Compile("table:has(.foot) td")
	require.NoError(t, err)
	for i, block := range blocks {
		_, found, err := s.First(block)
		require.NoError(t, err)
		require.Equal(t, i < manyBlocks, found, i)
	}
}
