package selector

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/andybalholm/cascadia"
	"github.com/antchfx/xpath"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"
	"pgregory.net/rapid"

	"github.com/trawl/trawl/internal/testkit/testenv"
)

func pick(t *rapid.T, choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "") }

// someElement returns an element of a random document.
func someElement(t *rapid.T) *html.Node {
	doc := emptyPage()
	all := []*html.Node{{Type: html.ElementNode, Data: "main"}}
	doc.AppendChild(all[0])
	for i := range rapid.IntRange(10, 40).Draw(t, "size") {
		parent := rapid.SampledFrom(all).Draw(t, "")
		n := &html.Node{Type: html.ElementNode, Data: pick(t, "a", "b")}
		if class := pick(t, "", "x", "y", "y x", "xx"); class != "" {
			n.Attr = []html.Attribute{{Key: "class", Val: class}}
		}
		parent.AppendChild(n)
		if all = append(all, n); i%3 == 0 {
			parent.AppendChild(&html.Node{Type: html.TextNode, Data: fmt.Sprint(i)})
		}
	}
	return rapid.SampledFrom(all[:4]).Draw(t, "start")
}

// bare takes the cache off matches, so that they can be compared.
func bare(nodes []Node) []Node {
	for i := range nodes {
		nodes[i].cache = nil
	}
	return nodes
}

func byCascadia(start *html.Node, text string) (nodes []Node) {
	for _, n := range cascadia.QueryAll(start, cascadia.MustCompile(text)) {
		nodes = append(nodes, HTML(n))
	}
	return nodes
}

func TestCSSAgreesWithCascadia(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		start := someElement(t)
		for range 8 {
			var text string
			for i := range rapid.IntRange(1, 4).Draw(t, "steps") {
				if i > 0 {
					text += pick(t, " ", " > ", ">", "+", " ~ ", ", ")
				}
				text += pick(t, "a", "B", "*", ".x", "a.y.x", "main", `[class="y x"]`) +
					pick(t, "", "", "", ":nth-child(2)", ":nth-child(odd)", ":nth-child(-n + 2)", ":nth-of-type(n+2)", ":nth-of-type(2n)", ":not(a > .y)", ":last-child",
						":nth-last-child(n+2)", ":nth-last-of-type(odd)", ":not(:nth-child(-n+2))", ":nth-child(n+2):not(:nth-last-child(1)):nth-of-type(odd)")
			}
			s, err := Compile(text)
			require.NoError(t, err)
			got, err := s.All(HTML(start))
			require.NoError(t, err)
			require.True(t, slices.Equal(byCascadia(start, text), got), "%s in %s", text, HTML(start.Parent).Source())
		}
	})
}

// byLibrary runs a path one step and one context node at a time, which the
// library gets right.
func byLibrary(start *html.Node, steps []string) (nodes []Node) {
	current := []xpathNode{{tree: start}}
	for _, step := range steps {
		expr := xpath.MustCompile(step)
		var next []xpathNode
		for _, from := range current {
			for it := expr.Select(newNavigator(from, nil)); it.MoveNext(); {
				next = append(next, it.Current().(*navigator).node())
			}
		}
		current = new(documentOrder).sort(next)
	}
	for _, at := range current {
		nodes = append(nodes, at.node())
	}
	return nodes
}

func TestPlainPathsAgreeWithTheLibrary(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		start := someElement(t)
		for range 8 {
			var steps []string
			for range rapid.IntRange(1, 3).Draw(t, "steps") {
				step := pick(t, "a", "b", "*") + pick(t, "", "", "[@class]", "[@class='x']", `[contains(@class, "x")]`, "[starts-with(@class,'y')]", "[not(b)]", "[b | a/@class]", "[.//b[2]]")
				switch pick(t, "child", "descendant", "descendant", "sibling") {
				case "sibling":
					steps = append(steps, "following-sibling::"+step+pick(t, "", "[1]", "[last()]"))
					continue
				case "descendant":
					steps = append(steps, "descendant-or-self::node()")
				}
				steps = append(steps, step+pick(t, "", "", "[1]", "[2]", "[last()]", "[position() > 1]", "[position()<=2][@class]",
					"[last() - 1]", "[position() mod 2 = 0]", "[position()>1 and position()!=last() and @class]"))
			}
			steps = append(steps, strings.Fields(pick(t, "", "@class", "text()", "text()[1]"))...)
			text := "./" + strings.ReplaceAll(strings.Join(steps, "/"), "descendant-or-self::node()", "")
			s, err := Compile(text)
			require.NoError(t, err)
			require.Equal(t, strings.HasPrefix(steps[0], "following-sibling"), s.plan == nil, text)
			got, err := s.All(HTML(start))
			require.NoError(t, err)
			require.True(t, slices.Equal(byLibrary(start, steps), got), "%s in %s", text, HTML(start.Parent).Source())
		}
	})
}

func TestEveryOperandIsReadFromTheSameNode(t *testing.T) {
	doc, err := Fragment(`<p id=a><b><i>1</i><i>a</i></b></p><h2 id=h>H</h2><p id=z>2</p>`)
	require.NoError(t, err)
	block, err := Compile("#a")
	require.NoError(t, err)
	start, _, _ := block.First(doc)
	for text, want := range map[string]string{
		"concat(following::h2, @id)":                   "Ha",
		"concat(following::h3[1], ',', @id)":           ",a",
		"concat(.//i[1], '-', .//i[2], @id)":           "1-aa",
		"concat(normalize-space(b/i[1]), string(@id))": "1a",
		"boolean(b/i[2] = @id)":                        "true",
		"../p[concat(b/i[1], @id) = '1a']/@id":         "a",
		"../descendant::*[text()][3]":                  "H",
		"../h2/preceding::i[1]":                        "a",
		"./@id/../b/i[2]":                              "a",
		"../h2[//i = 'a']":                             "H",
	} {
		s, err := Compile(text)
		require.NoError(t, err)
		got, _, err := s.First(start)
		require.NoError(t, err)
		require.Equal(t, want, got.Text(), text)
	}
}

func TestPlansAgreeWithTheLibrariesOnRealPages(t *testing.T) {
	files, err := filepath.Glob(testenv.Data(t, "articles", "html", "*.gz"))
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, name := range files[:min(len(files), 8)] {
		packed, err := os.ReadFile(name)
		require.NoError(t, err)
		body, err := gzip.NewReader(bytes.NewReader(packed))
		require.NoError(t, err)
		doc, err := html.Parse(body)
		require.NoError(t, err)
		find := func(text string) []Node {
			s, err := Compile(text)
			require.NoError(t, err)
			nodes, err := s.All(HTML(doc))
			require.NoError(t, err)
			return bare(nodes)
		}
		for _, text := range []string{"div div > a[href]", "h2 ~ p, li + li:nth-child(even)", "ul li:nth-of-type(3) span", "div.container *"} {
			require.True(t, slices.Equal(byCascadia(doc, text), find(text)), "%s in %s", text, name)
		}
		for _, text := range []string{"//li[2]/a/@href", "//div[contains(@class,'a')]/p[last()]/text()", "//h2/following-sibling::p[1]"} {
			steps := strings.Split("descendant-or-self::node()"+text[1:], "/")
			require.True(t, slices.Equal(byLibrary(doc, steps), find(text)), "%s in %s", text, name)
		}
	}
}

func FuzzCompile(f *testing.F) {
	for _, seed := range []string{
		"ul > li.k:nth-child(2n+1)::attr(id), :scope + p::text", `a[href="a,b"]\31 0`, "//li[@class='k'][last()]/text() | ./a/@href",
		"(//li)[2]/a", "count(//li[contains(., 'x')])", "./following-sibling::p[1]", "//a/ancestor::*[2]", `path:a.#(b>1)#.c|@reverse`,
	} {
		f.Add(seed)
	}
	doc, err := Fragment(`<ul id=u><li class=k>1<li><a href=/x>x</a></ul><p>2`)
	require.NoError(f, err)
	data, err := JSON(`{"a": [{"b": 2, "c": "x"}]}`)
	require.NoError(f, err)
	f.Fuzz(func(t *testing.T, text string) {
		s, err := Compile(text)
		if err != nil || len(text) > 80 {
			return
		}
		for _, in := range []Node{doc, data} {
			all, err := s.All(in)
			if s.Language() != XPath {
				require.NoError(t, err)
			}
			for _, n := range all {
				_, _ = n.Text(), n.Source()
			}
			if err == nil && s.Language() != Path {
				first, found, _ := s.First(in)
				require.Equal(t, len(all) > 0, found)
				require.True(t, !found || first == all[0])
			}
		}
	})
}
