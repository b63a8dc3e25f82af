package selector_test

import (
	"context"
	"encoding/json"
	"fmt"
	"html"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components/selector"
	"github.com/trawl/trawl/internal/testkit/testenv"
)

// A generator makes pages and selectors from few names, so that they meet.
type generator struct {
	dice *rand.Rand
	ids  int
}

func (g *generator) pick(choices ...string) string { return choices[g.dice.IntN(len(choices))] }

func (g *generator) elements(depth int) (source string) {
	count := g.dice.IntN(5)
	if depth == 2 && g.dice.IntN(8) == 0 {
		count = 60 // long enough for results to be cached
	}
	for range count {
		name := g.pick("div", "div", "span", "span", "section", "x-y", "input", "template")
		g.ids++
		source += fmt.Sprintf("<%s data-n=%d%s%s>", name, g.ids, g.pick("", " class=x", ` class="y x"`, " class=md:x", " id=1a"),
			g.pick("", "", " type=TEXT", " type=text required", ` title=""`, ` title="A b"`, " title=a-b", ` title=" "`))
		if name != "input" {
			if depth > 0 {
				source += g.elements(depth - 1)
			}
			source += g.pick("", "", " ", "t", "<!--c-->") + "</" + name + ">"
		}
	}
	return source
}

func (g *generator) compound(depth int, inHas bool) string {
	text := g.pick("div", "SPAN", "*", "*", ".x", ".y.x", `.md\:x`, `#\31 a`, "x-y", "[title]", "[type=text]", `[TITLE="a b" i]`,
		`[title*=""]`, `[title^='A']`, `[title$=" "]`, "[title~=b]", `[title~=""]`, "[title|=a]", `[ title = "" ]`)
	switch kind := g.dice.IntN(8); {
	case kind < 2:
		return text + g.pick(":first-child", ":last-child", ":only-child", ":first-of-type", ":last-of-type", ":only-of-type",
			":nth-child(2)", ":nth-child(ODD)", ":nth-child(-n + 3)", ":nth-last-child(n+2)", ":nth-of-type(2n)", ":nth-last-of-type(3n-1)",
			":nth-child(30)", ":nth-child(even of .x)", ":nth-last-child(1 of div, [title])", ":not(template):empty", ":required")
	case kind == 2 && depth > 0:
		return text + g.pick(":is(", ":where(", ":not(") + g.selector(depth-1, inHas) + g.pick("", ", "+g.selector(0, inHas)) + ")"
	case kind == 3 && depth > 0 && !inHas: // browsers refuse a :has() in a :has()
		return text + ":has(" + g.pick("", "> ", "+ ", "~") + g.selector(depth-1, true) + ")"
	}
	return text
}

func (g *generator) selector(depth int, inHas bool) string {
	text := g.compound(depth, inHas)
	for range g.dice.IntN(3) {
		text += g.pick(" ", " ", " > ", "+", " ~ ") + g.compound(depth, inHas)
	}
	return text
}

// A browserCase is selectors to run on a page, and from its first few divs.
type browserCase struct {
	Page      string
	Selectors []string
}

const blocksTried = 3

// queryAll has Chromium give the data-n of the matches, by case, selector and starting node.
func queryAll(t *testing.T, cases []browserCase) (matches [][][]string) {
	program, err := exec.LookPath("chromium")
	if err != nil {
		testenv.Missing(t, "chromium")
	}
	data, err := json.Marshal(cases)
	require.NoError(t, err)
	dir := t.TempDir()
	script := fmt.Sprintf(`<pre></pre><script>document.querySelector("pre").textContent = JSON.stringify(%s.map(c => {
		const doc = new DOMParser().parseFromString(c.Page, "text/html")
		const starts = [doc, ...[...doc.querySelectorAll("div")].slice(0, %d)]
		return c.Selectors.map(s => starts.map(n => [...n.querySelectorAll(s)].map(m => m.dataset.n ?? "").join()))
	}))</script>`, data, blocksTried)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "cases.html"), []byte(script), 0o600))
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	out, err := exec.CommandContext(ctx, program, "--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking",
		"--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir="+filepath.Join(dir, "profile"), "--dump-dom", "file://"+filepath.Join(dir, "cases.html")).Output()
	require.NoError(t, err)
	_, answer, _ := strings.Cut(string(out), "<pre>")
	answer, _, _ = strings.Cut(answer, "</pre>")
	require.NoError(t, json.Unmarshal([]byte(html.UnescapeString(answer)), &matches), "Chromium refused a selector")
	return matches
}

func TestCSSAgreesWithChromium(t *testing.T) {
	g := &generator{dice: rand.New(rand.NewPCG(1, 2))}
	cases := make([]browserCase, 40)
	for i := range cases {
		cases[i].Page = "<!DOCTYPE html><body>" + g.elements(3)
		for range 100 {
			cases[i].Selectors = append(cases[i].Selectors, g.selector(2, false))
		}
	}
	var withMatches int
	for i, bySelector := range queryAll(t, cases) {
		doc, err := selector.Markup(page(cases[i].Page))
		require.NoError(t, err)
		blocks, err := compile(t, "div").All(doc)
		require.NoError(t, err)
		starts := append([]selector.Node{doc}, blocks[:min(len(blocks), blocksTried)]...)
		for j, want := range bySelector {
			s := compile(t, cases[i].Selectors[j])
			var got []string
			for _, start := range starts {
				matches, err := s.All(start)
				require.NoError(t, err)
				numbers := make([]string, len(matches))
				for k, m := range matches {
					numbers[k], _ = m.Attr("data-n")
				}
				got = append(got, strings.Join(numbers, ","))
			}
			require.Equal(t, want, got, "%s in %s", s, cases[i].Page)
			if want[0] != "" {
				withMatches++
			}
		}
	}
	t.Logf("%d selectors matched something", withMatches)
	assert.Greater(t, withMatches, 500)
}
