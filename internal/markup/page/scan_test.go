package page

import (
	"bytes"
	"compress/gzip"
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"pgregory.net/rapid"

	"github.com/trawl/trawl/internal/testkit/testenv"
)

const pageURL = "https://a.test/dir/page"

var corpora = map[string]string{
	"articles":   "articles/html/*",
	"dates":      "dates/html/*",
	"python":     "/usr/share/doc/python3.11/html/library/*.html",
	"postgresql": "/usr/share/doc/postgresql-doc-15/html/*.html",
}

// corpus returns up to limit real pages, by file name.
func corpus(t testing.TB, pattern string, limit int) map[string][]byte {
	if !strings.HasPrefix(pattern, "/") {
		pattern = testenv.Data(t, pattern)
	}
	names, _ := filepath.Glob(pattern)
	if len(names) == 0 {
		t.Skipf("no pages at %s", pattern)
	}
	pages := map[string][]byte{}
	for i := 0; i < len(names); i += 1 + len(names)/limit {
		body, err := os.ReadFile(names[i])
		require.NoError(t, err)
		if z, err := gzip.NewReader(bytes.NewReader(body)); err == nil {
			body, err = io.ReadAll(z)
			require.NoError(t, err)
		}
		pages[filepath.Base(names[i])] = body
	}
	return pages
}

// checkAgainstTree compares the links as sets, since the tree builder moves
// what is misplaced in a table.
func checkAgainstTree(t require.TestingT, name string, body []byte) {
	scanned, built := New(pageURL, "text/html", body), New(pageURL, "text/html", body)
	_, err := built.Tree(context.Background())
	require.NoError(t, err, name)
	sorted := func(p *Page) []Link {
		links, err := p.Links(context.Background(), nil)
		require.NoError(t, err)
		slices.SortFunc(links, func(a, b Link) int { return strings.Compare(a.URL, b.URL) })
		return links
	}
	assert.Equal(t, sorted(built), sorted(scanned), name)
	assert.Equal(t, built.Title(), scanned.Title(), name)
	assert.Equal(t, built.linkTags().refresh, scanned.linkTags().refresh, name)
	assert.True(t, built.linkTags().refresh == "" || mayRefresh(built.Text()), name)
	assert.Nil(t, scanned.tree.Load(), "the scan built a tree")
}

// A sample is read, unless TRAWL_ALL_PAGES is set.
func TestTheScanAgreesWithTheTreeOnRealPages(t *testing.T) {
	limit := 15
	if os.Getenv("TRAWL_ALL_PAGES") != "" {
		limit = 1 << 20
	}
	for name, pattern := range corpora {
		t.Run(name, func(t *testing.T) {
			pages := corpus(t, pattern, limit)
			for name, body := range pages {
				checkAgainstTree(t, name, body)
			}
			t.Log(len(pages), "pages")
		})
	}
}

var snippets = []string{
	`<a href="/1">`, `<A HREF=/2/ REL=NoFollow>`, `<a/href='3'>`, `<a x="y"href = "4" href=5>`, `<a title="<a href=6>" href=7>`,
	`<a href="?a=1&copy=2&amp;b&copy;&#x41;&notit;">`, "<a href=\"8\x00\r\n\">", `<area href=9 />`, `</a>`, `<p ="a><a href=10>">`,
	`<p class=a="b>`, `</p x="><a href=11>">`, `<div>`, `</div>`, `<b>`, `</b>`, `< `, `>`, `text`, `<base href="/b/">`,
	`<title> A &amp; <b>B </title>`, `<TITLE/>c</titles></TITLE >`, `<!-->`, `<!--->`, `<!--`, `-->`, `--!>`, `<![CDATA[`, `]]>`, `<?x `,
	`<script>`, `<script><!--`, `</script>`, `</script-x>`, `<style>`, `</style>`, `<textarea>`, `</textarea>`, `<xml>`,
	`<iframe src=12>`, `</iframe>`, `<noembed><a href=13></noembed>`, `<noscript><a href=14><meta http-equiv=refresh content=1></noscript>`,
	`<svg/>`, `<svg><title>icon</title><style/><a href=15></a><text>5"</text><![CDATA[><a href=16>]]></svg>`,
	`<link rel="Next" href=17>`, `<meta name=robots content=nofollow>`, `<meta HTTP-EQUIV = 'Refresh' content="0;18">`,
}

func TestTheScanAgreesWithTheTreeOnGeneratedPages(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(snippets), 0, 12).Draw(t, "page"), "")
			checkAgainstTree(t, text, []byte(text))
		}
	})
}

// FuzzScan compares with the tokenizer, which unlike the tree drops no tags.
func FuzzScan(f *testing.F) {
	for i := range snippets {
		f.Add(strings.Join(snippets[i:min(i+3, len(snippets))], ""))
	}
	describe := func(t *tag) string {
		return strings.NewReplacer("\r\n", "", "\r", "", "\n", "").Replace(t.name.String() + "|" + t.attr("href") + "|" + t.attr("rel"))
	}
	f.Fuzz(func(t *testing.T, text string) {
		var got, want []string
		scan(text, func(t *tag) bool { got = append(got, describe(t)); return true })
		z := html.NewTokenizer(strings.NewReader(text))
		for kind := z.Next(); kind != html.ErrorToken; kind = z.Next() {
			switch token := z.Token(); {
			case kind != html.StartTagToken && kind != html.SelfClosingTagToken:
			case isForeign(token.DataAtom), token.DataAtom == atom.Noscript:
				return // the tokenizer alone does not know their rules
			case wantedTag(token.DataAtom):
				want = append(want, describe(&tag{name: token.DataAtom, attrs: token.Attr}))
			}
		}
		require.Equal(t, want, got)
	})
}

func FuzzRead(f *testing.F) {
	f.Add([]byte("<meta charset=gbk><a href='?\xD6\xD0'><meta http-equiv=refresh content='0;url=x'>"), "text/html")
	f.Add([]byte("\xFF\xFE<\x00"), `text/xml; charset="utf-16`)
	f.Add([]byte("<?xml encoding='iso-2022-jp'?><tr><noscript><b>"), "")
	f.Fuzz(func(t *testing.T, body []byte, contentType string) {
		before := string(body)
		p := New(pageURL, contentType, body)
		require.True(t, utf8.ValidString(p.Text()))
		p.Title()
		p.Refresh(contentType)
		p.Refresh("")
		_, err := p.Links(context.Background(), []string{contentType})
		require.NoError(t, err)
		_, err = flatten(p.Text())
		require.NoError(t, err)
		require.Equal(t, before, string(body))
	})
}

func BenchmarkRead(b *testing.B) {
	read := func(p *Page) {
		p.Title()
		_, _ = p.Links(context.Background(), nil)
	}
	for name, pattern := range corpora {
		b.Run(name, func(b *testing.B) {
			pages := corpus(b, pattern, 100)
			run := func(name string, work func(*Page)) {
				b.Run(name, func(b *testing.B) {
					b.ReportAllocs()
					for b.Loop() {
						size := 0
						for _, body := range pages {
							work(New(pageURL, "text/html", body))
							size += len(body)
						}
						b.SetBytes(int64(size))
					}
				})
			}
			run("refresh", func(p *Page) { p.Refresh("") })
			run("scan", func(p *Page) { p.Refresh(""); read(p) })
			run("tree", func(p *Page) { p.Refresh(""); _, _ = p.Tree(context.Background()); read(p) })
			run("html.Parse", func(p *Page) { _, _ = html.Parse(strings.NewReader(p.raw)) })
		})
	}
}
