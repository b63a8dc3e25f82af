package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"

	"github.com/trawl/trawl/internal/markup/maincontent"
)

func TestABlockIsLabelledByItsShareOfTheWantedText(t *testing.T) {
	doc, err := html.Parse(strings.NewReader(`<p>Home<p>Tea is steamed here<h2>Sencha</h2><p>Tea is steamed here
		<p>and rolled by hand, says our own reporter<p>Share this<p>Price`))
	require.NoError(t, err)
	e := example{page: maincontent.Read(doc), Text: "SENCHA\nTea is steamed here, and rolled by hand.\nPrice"}
	e.label()
	assert.InDeltaSlice(t, []float32{0, 0, 1, 1, 0.5, 0, 1}, e.labels, 1e-6)
}

func TestOverlapCountsEachRunAsOftenAsBothHaveIt(t *testing.T) {
	shared, found, wanted := overlap("a b a b c", "a b, c", 2)
	assert.Equal(t, []float64{2, 4, 2}, []float64{shared, found, wanted})
}
