package maincontent

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"
	"pgregory.net/rapid"

	"github.com/trawl/trawl/internal/boost"
	"github.com/trawl/trawl/internal/markup/readable"
)

func parse(t require.TestingT, source string) *html.Node {
	doc, err := html.Parse(strings.NewReader(source))
	require.NoError(t, err)
	return doc
}

func TestAPageIsCutIntoBlocks(t *testing.T) {
	page := Read(parse(t, `<h1>A <b>b</b></h1>c<br>d<br><br>e<div><span class=byline>f</span> <i>g</i></div>
		<table><tr><td>h<td>i<tr><td><p>j<td>k</table><pre>l<div>m</div></pre><script>n</script>`))
	assert.Equal(t, []string{"A b", "c d", "e", "f", "g", "h i", "j", "k", "lm"}, page.Texts())
}

// A model that was trained before the features changed would judge by the wrong ones.
func TestTheModelFitsTheFeatures(t *testing.T) {
	page := Read(parse(t, "<p>Tea"))
	first := page.Features(nil, 0)
	second := page.Context([]float32{0}).Features(first, 0)
	last := func(forest boost.Forest) (feature uint8) {
		for _, tree := range forest {
			for _, f := range tree.Feature {
				feature = max(feature, f)
			}
		}
		return feature
	}
	assert.Len(t, first, int(last(trained().First))+1)
	assert.Len(t, second, int(last(trained().Second))+1)

	file, err := trained().MarshalBinary()
	require.NoError(t, err)
	assert.True(t, string(file) == string(modelFile))
}

// The trainer learns from Terms, and the model is asked through Consult.
func TestTermsAddUpToWhatIsConsulted(t *testing.T) {
	page := Read(parse(t, `<div class=sidebar><h2>Related posts</h2><ul class="post-list"><li>Read more</ul></div>
		<article class=entry-content><p>It rained for the whole of the week.</article>`))
	lexicon := trained().Lexicon
	page.Consult(lexicon)
	for i := range page.Len() {
		var sum float32
		for term, amount := range page.Terms(i) {
			sum += amount * WeightUnit * float32(lexicon.weights.find(term.Token).value[term.Place])
		}
		assert.NotZero(t, sum)
		assert.InDelta(t, sum, page.opinionOf(int32(i)), 1e-4)
	}
}

func TestTheContentIsWordsOfThePageInTheirOrder(t *testing.T) {
	pieces := append(strings.Fields(`<p> <div> </div> <h1> </h1> <h2> </h2> <ul><li> </ul> <table><tr><td> <td> <tr> </table> <pre> </pre>
		<br> <img> <nav> </nav> <aside> <button> </button> </a> </span> <figure> <figcaption> <footer>`),
		" tea ", " $5 ", " why? ", " Sencha is steamed, not roasted, and so it stays as green as it was on the bush. ",
		`<a href="/">`, `<span class="date">`, `<div class="comments">`, `<div class="price">`, `<meta property="og:type" content="article">`)
	rapid.Check(t, func(t *rapid.T) {
		doc := parse(t, strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 60).Draw(t, "pieces"), ""))
		for _, scope := range []Scope{TextOnly, Document} {
			rest, got := readable.Text(doc), readable.Text(Extract(doc, scope))
			require.Equal(t, rest == "", got == "")
			for word := range strings.FieldsSeq(got) {
				var found bool
				_, rest, found = strings.Cut(rest, word)
				require.True(t, found, word)
			}
		}
	})
}
