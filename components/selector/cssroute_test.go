package selector

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"
	"pgregory.net/rapid"
)

// A plan gives cascadia's answer, which another test shows, and has the forms
// that cascadia lacks.
func TestCSSRoutesAgreeWithPlans(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		top := someElement(t)
		for range 8 {
			text, out := pick(t, "", "", "", "~ ", "+ ", "> ", ":scope ", ":scope, "), pick(t, "", "", "::attr(class)", "::text")
			for i := range rapid.IntRange(1, 3).Draw(t, "steps") {
				if i > 0 {
					text += pick(t, " ", " > ", "+", " ~ ", " ~ ", out+", ")
				}
				text += pick(t, "a", "B", "*", ".x", `[class~=y]`) + pick(t, "", "", ":nth-child(odd)", ":nth-last-of-type(2n)", ":has(b)", `:contains("3"):not(p)`,
					":not(.x ~ *)", ":not(b ~ a, a > .y:nth-last-child(n+2))", ":has(a ~ b .x)", ":has(b + :nth-of-type(even)):first-child")
			}
			text += out
			s, err := Compile(text)
			require.NoError(t, err)
			plain, err := compileCSS(text)
			require.NoError(t, err)
			shared := new(memo)
			if s.expr != nil && rapid.Bool().Draw(t, "listed") {
				listAll(shared, s.expr.paths)
			}
			for start := range top.Parent.Descendants() {
				if start.Type != html.ElementNode {
					continue
				}
				want, _ := (&Selector{plan: plain}).All(HTML(start))
				in := Node{kind: element, tree: start, memo: shared}
				all, err := s.All(in)
				require.NoError(t, err)
				first, found, _ := s.First(in)
				if first.memo = nil; !slices.Equal(want, bare(all)) || found != (len(want) > 0) || found && first != want[0] {
					t.Fatalf("%s from %s in %s", text, in.Source(), HTML(top.Parent).Source())
				}
			}
		}
	})
}

func TestTextIsNoSibling(t *testing.T) {
	doc, err := Fragment("Price <p><b>1</b></p>")
	require.NoError(t, err)
	s, err := Compile(`:contains("Price") ~ p b`)
	require.NoError(t, err)
	_, found, err := s.First(HTML(doc.tree.LastChild))
	require.NoError(t, err)
	require.False(t, found)
}
