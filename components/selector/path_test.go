package selector

import (
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/antchfx/xpath"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"
	"pgregory.net/rapid"
)

// indexAll makes the sideways steps of u use indexes from the start, as they
// would late in a long page.
func indexAll(cache *documentCache, u union) {
	for _, path := range u {
		for _, s := range path.steps {
			indexAll(cache, s.group)
			cache.of(s).runs = indexAfter
		}
	}
}

func somePath(t *rapid.T) (steps []string) {
	for range rapid.IntRange(1, 3).Draw(t, "steps") {
		axis := pick(t, "", "", "parent::", "ancestor::", "ancestor-or-self::", "preceding-sibling::", "following-sibling::", "preceding::", "following::")
		if axis == "" && pick(t, "/", "//") == "//" {
			steps = append(steps, "descendant-or-self::node()")
		}
		steps = append(steps, axis+pick(t, "a", "*")+pick(t, "", "", "", "[1]", "[2]", "[@class][1]", "[1][@class]", "[position()=1 or b]",
			"[position()<3]", "[position()>=2]", "[preceding-sibling::b]", "[not(following-sibling::a) and @class]", "[count(preceding-sibling::*) = 1]", "[../@class = 'x']"))
	}
	return append(steps, strings.Fields(pick(t, "", "@class", "text()"))...)
}

func TestPathsAgreeWithTheLibrary(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		top := someElement(t)
		for range 4 {
			steps := somePath(t)
			text := "./" + strings.ReplaceAll(strings.Join(steps, "/"), "descendant-or-self::node()", "")
			s, err := Compile(text)
			require.NoError(t, err)
			indexed := new(documentCache)
			if s.expr != nil {
				indexAll(indexed, s.expr.paths)
			}
			for start := range top.Descendants() {
				if start.Type != html.ElementNode {
					continue
				}
				want := byLibrary(start, steps)
				for _, m := range []*documentCache{nil, indexed} {
					in := Node{kind: element, tree: start, cache: m}
					all, err := s.All(in)
					require.NoError(t, err)
					first, found, _ := s.First(in)
					first.cache = nil
					if !slices.Equal(want, bare(all)) || found != (len(want) > 0) || found && first != want[0] {
						t.Fatalf("%s from %s in %s", text, in.Source(), HTML(top.Parent).Source())
					}
				}
			}
		}
	})
}

func TestConditionsAgreeWithTheLibrary(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		top := someElement(t)
		term := func() string {
			value := pick(t, ".", "text()", "*", "@class", "a/@class", "b | a", "normalize-space()", "normalize-space(*/@class)",
				"concat(' ', normalize-space(@class), '  ', b)", "string(a)", "a", "concat(' ', normalize-space(@class), ' ')")
			form := pick(t, "V=L", "V = L", "V != L", "contains(V, L)", "starts-with(V,L)", "contains(L, V)", "not(V)", "not(V=L)", "count(a)")
			return strings.NewReplacer("V", value, "L", pick(t, "'x'", `"y x"`, "'3'", "''", "' x '", "'0'")).Replace(form)
		}
		for range 8 {
			text := "not(" + term() + ")"
			for range rapid.IntRange(0, 3).Draw(t, "terms") {
				text += pick(t, " and ", " or ") + term()
			}
			p, _, err := compilePredicate(text)
			require.NoError(t, err)
			expr := xpath.MustCompile("self::node()[" + text + "]")
			for n := range top.Descendants() {
				if expr.Select(newNavigator(xpathNode{tree: n}, nil)).MoveNext() != p.test(newContext(new(documentCache), n)) {
					t.Fatalf("%s at %s", text, HTML(n).Source())
				}
			}
		}
	})
}

func TestManyBlocksLookOutwardsAtOnce(t *testing.T) {
	const rows = 200
	doc, err := Fragment("<h2>A</h2><table><tr><th>Name<th>Price" + strings.Repeat("<tr class=r><td>Mug<td>7", rows) + "<tr><th>Sum</table><p>End")
	require.NoError(t, err)
	each, err := Compile("tr.r")
	require.NoError(t, err)
	blocks, err := each.All(doc)
	require.NoError(t, err)
	require.Len(t, blocks, rows)
	var wg sync.WaitGroup
	for text, want := range map[string]string{
		"./preceding::h2[1]": "A", "./following::p": "End", "./following-sibling::tr[th][1]/th": "Sum",
		"./preceding-sibling::tr[last()]/th[2]": "Price", "count(../tr)": "202",
		"count(preceding-sibling::tr) + count(following-sibling::tr)":           "201",
		"./td[count(ancestor::table//th[.='Price']/preceding-sibling::th) + 1]": "7",
	} {
		s, err := Compile(text)
		require.NoError(t, err)
		wg.Go(func() {
			for _, block := range blocks {
				got, _, err := s.First(block)
				assert.NoError(t, err)
				assert.Equal(t, want, got.Text(), text)
			}
		})
	}
	wg.Wait()
}

func TestFunctionsSeeThePathsWithinThem(t *testing.T) {
	doc, err := XML(`<r xml:lang="en-GB"><div><x:b>1<x:b>2</x:b></x:b></div><div>4</div><and xml:lang="fr">3</and><!-- c --></r>`)
	require.NoError(t, err)
	for text, want := range map[string]string{
		"xpath:r/div[2] div r/div[2] * r/and -1":        "2",
		"boolean(r[and and div]/and)":                   "true",
		"concat(name(//x:*), local-name(//x:b), //x:b)": "x:bb12",
		"sum(//and | //div[last()])":                    "7",
		"string-join(reverse(r/*), ',')":                "3,4,12",
		"count(//*[lang('EN')])":                        "5",
		"descendant::text()":                            "1",
		"count(r/(div, and))":                           "3",
		"//*[name() = 'and']/@*[name() = 'xml:lang']":   "fr",
		"//div[. = //div[2]]":                           "4",
		"(//div)[count(//x:b)]":                         "4",
	} {
		s, err := Compile(text)
		require.NoError(t, err)
		got, _, err := s.First(doc)
		require.NoError(t, err)
		assert.Equal(t, want, got.Text(), text)
	}
}
