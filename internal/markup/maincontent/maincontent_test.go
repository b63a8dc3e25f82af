package maincontent

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"
	"pgregory.net/rapid"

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
	assert.Len(t, page.Features(nil, 0), trained().Features)

	file, err := trained().MarshalBinary()
	require.NoError(t, err)
	assert.True(t, string(file) == string(modelFile))
}

// The trainer learns from Terms, and the model is asked through ApplyLexicon.
func TestTermsAddUpToTheLexiconsScore(t *testing.T) {
	page := Read(parse(t, `<meta property=og:type content=article><div class=sidebar><h2>Related posts</h2><ul class="post-list"><li>Read more</ul></div>
		<article class=entry-content><p>It rained for the whole of the week.</article>`))
	lexicon := trained().Lexicon
	page.ApplyLexicon(lexicon)
	for i := range page.Len() {
		var sum float32
		for term, amount := range page.Terms(i) {
			sum += amount * WeightUnit * float32(lexicon.weights.find(term.Token).value[page.likeliestKind()][term.Place])
		}
		assert.NotZero(t, sum)
		assert.InDelta(t, sum, page.lexiconScore(int32(i)), 1e-4)
	}
}

func TestBorrowedNodesReadAsCopiedOnesDo(t *testing.T) {
	pieces := append(strings.Fields(`<p> <div> </div> <h2> </h2> <ul><li> </ul> <table><tr><td> <td> </table> <pre> </pre> <br> <b> </b>
		<nav> </nav> <select><option> </select> <video> </video> </span> <sup>2</sup> <script>x</script>`),
		" tea ", "10", " why? ", " Sencha is steamed, not roasted. ", `<span class="sr-only">`, `<div class="tab" hidden>`,
		`<a class="headerlink">¶</a>`, `<math alttext="x"><mi>y</mi></math>`)
	rapid.Check(t, func(t *rapid.T) {
		page := Read(parse(t, strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 40).Draw(t, "pieces"), "")))
		page.ApplyLexicon(trained().Lexicon)
		scores := page.Scores(trained().Forest)
		borrowed := page.Text(scores)
		for i := range page.nodes {
			page.nodes[i].edited = true
		}
		require.Equal(t, strings.Fields(page.Text(scores)), strings.Fields(borrowed))
	})
}

func TestTheContentIsWordsOfThePageInTheirOrder(t *testing.T) {
	pieces := append(strings.Fields(`<p> <div> </div> <h1> </h1> <h2> </h2> <ul><li> </ul> <table><tr><td> <td> <tr> </table> <pre> </pre>
		<br> <img> <nav> </nav> <aside> <button> </button> </a> </span> <figure> <figcaption> <footer>`),
		" tea ", " $5 ", " why? ", " Sencha is steamed, not roasted, and so it stays as green as it was on the bush. ",
		`<a href="/">`, `<span class="date">`, `<div class="comments">`, `<div class="price">`, `<meta property="og:type" content="article">`)
	rapid.Check(t, func(t *rapid.T) {
		doc := parse(t, strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 60).Draw(t, "pieces"), ""))
		ofTree, err := Tree(doc, func(content *html.Node) (string, error) { return readable.Text(content), nil })
		require.NoError(t, err)
		for _, got := range []string{Text(doc), ofTree} {
			rest := readable.Text(doc)
			require.Equal(t, rest == "", got == "")
			for word := range strings.FieldsSeq(got) {
				var found bool
				_, rest, found = strings.Cut(rest, word)
				require.True(t, found, word)
			}
		}
	})
}

func TestAPageTooLargeToJudgeComesWhole(t *testing.T) {
	const paragraphs = 250_000
	text := Text(parse(t, "<title>Log</title><nav>Home</nav>"+strings.Repeat("<p>line", paragraphs)+"<p>end"))
	assert.True(t, text == "Home\n"+strings.Repeat("line\n", paragraphs)+"end")
}
