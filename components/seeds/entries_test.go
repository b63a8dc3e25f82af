package seeds

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/internal/testkit/testenv"
	"github.com/trawl/trawl/internal/web/weburl"
)

func locs(text string) (found []string, err error) {
	err = readSitemap(strings.NewReader(text), 1<<20, func(e entry) bool {
		found = append(found, e.loc)
		return true
	})
	return found, err
}

func TestSitemapFormats(t *testing.T) {
	const image = `<image:image xmlns:image="http://www.google.com/schemas/sitemap-image/1.1"><image:loc>/i.jpg</image:loc></image:image>`
	const two = `<url>` + image + `<loc>/a</loc></url><url><image:loc>/i.jpg</image:loc><loc>/é</loc></url>`
	for name, text := range map[string]string{
		"space before the declaration": "\ufeff\n\n<?xml version=\"1.1\"?><urlset>" + two + "</urlset>",
		"an old namespace":             `<urlset xmlns="http://www.google.com/schemas/sitemap/0.84">` + two + "</urlset>",
		"a prefix":                     `<sm:urlset xmlns:sm="x"><sm:url><sm:loc>/a</sm:loc>` + image + `</sm:url><sm:url><sm:loc>/é</sm:loc></sm:url></sm:urlset>`,
		"a legacy encoding":            "<?xml version='1.0' encoding='ISO-8859-1'?><urlset><url><loc>/a</loc></url><url><loc>/\xe9</loc></url></urlset>",
		"a mark that overrules it":     "\ufeff<?xml version='1.0' encoding='ISO-8859-1'?><urlset>" + two + "</urlset>",
		"junk in a caption":            "<urlset><url><loc>/a</loc><t>\x0b\xff&nbsp;<br></t></url><url><loc>/é</loc></url></urlset>",
		"an entry left open":           "<urlset><url><loc>/a</loc><url><loc>/é</loc></url></urlset>",
		"a warning at the end":         "<urlset>" + two + "</urlset><br /><b>Warning</b> <",
		"RSS":                          `<rss><channel><link>/</link><image><url>/i.jpg</url></image><item><atom:link rel="self" href="/s"/><link>/a</link></item><item><link>/é</link></item></channel></rss>`,
		"Atom":                         `<feed><link href="/"/><entry><link rel="edit" href="/e"/><link href="/a"/></entry><entry><link rel="alternate" href="/é"/></entry></feed>`,
	} {
		got, err := locs(text)
		require.NoError(t, err, name)
		assert.Equal(t, []string{"/a", "/é"}, got, name)
	}
}

func TestTextInsideLoc(t *testing.T) {
	got, err := locs("<urlset><url><loc>\n /a \n</loc></url><url><loc><![CDATA[/b]]></loc></url><url><loc>/?a=1&amp;b=2</loc></url>" +
		"<url><loc>/?c=3&d=4&copy=5</loc></url><url><loc>/e</loc></url></urlset>")
	require.NoError(t, err)
	assert.Equal(t, []string{"/a", "/b", "/?a=1&b=2", "/?c=3&d=4&copy=5", "/e"}, got)
}

func TestWhatIsNoWholeSitemapIsAnError(t *testing.T) {
	for _, text := range []string{"<!DOCTYPE html><html><p>Not found", "Not found", `{"a":1}`, "<"} {
		_, err := locs(text)
		assert.ErrorIs(t, err, errNotSitemap, text)
	}
	got, err := locs("<urlset><url><loc>/a</loc></url><url><loc>/cu")
	assert.Equal(t, []string{"/a"}, got)
	assert.ErrorContains(t, err, "the rest of the sitemap cannot be read")
	_, err = locs("<urlset>" + strings.Repeat("<a>", 1000))
	assert.ErrorContains(t, err, "nested deeper")
}

func TestLastmodIsBeforeOnlyIfSurely(t *testing.T) {
	since := time.Date(2025, 3, 10, 12, 0, 0, 0, time.UTC)
	for _, old := range []string{"2025-03-09", "2025-02", "2024", "2025-03-10T12:30:00+01:00", "2025-03-10T11:59Z", "Sun, 09 Mar 2025 16:20:00 +0000"} {
		assert.True(t, before(old, since), old)
	}
	for _, kept := range []string{"2025-03-10", "2025-03", "2025-03-10T12:00:00Z", "2025-03-10T12:00:00.5Z", "", "yesterday"} {
		assert.False(t, before(kept, since), kept)
	}
}

func TestCrawlerCommonsSitemaps(t *testing.T) {
	list, err := os.ReadFile(testenv.Data(t, "sitemaps", "expected.json"))
	require.NoError(t, err)
	var cases []struct {
		File, Kind string
		Count      int
	}
	require.NoError(t, json.Unmarshal(list, &cases))
	require.NotEmpty(t, cases)
	for _, c := range cases {
		data, err := os.ReadFile(testenv.Data(t, "sitemaps", c.File))
		require.NoError(t, err)
		count := 0
		require.NoError(t, readSitemap(bytes.NewReader(data), -1, func(e entry) bool {
			if _, err := weburl.Parse(e.loc); err == nil && e.index == (c.Kind == "index") {
				count++
			}
			return true
		}), c.File)
		assert.Equal(t, c.Count, count, c.File)
	}
}

func FuzzSitemap(f *testing.F) {
	f.Add(`<?xml version="1.0" encoding="latin1"?><urlset><url><loc>/a&b</loc><lastmod>2025</lastmod></url></urlset>`)
	f.Add(`<feed><entry><link href="/a"/></entry></feed><rss><channel><item><guid>http://a.test</guid></item>`)
	f.Add("http://a.test/\r\n\x1f\x8b")
	f.Fuzz(func(t *testing.T, text string) {
		calls := 0
		_ = readSitemap(strings.NewReader(text), 1<<20, func(e entry) bool {
			before(e.modified, time.Time{})
			calls++
			return calls < 3
		})
		require.LessOrEqual(t, calls, 3, "it went on after being told to stop")
	})
}

func BenchmarkSitemap(b *testing.B) {
	text := "<urlset>" + strings.Repeat("<url><loc>https://shop.test/products/12345</loc><lastmod>2025-01-01</lastmod></url>\n", 50_000) + "</urlset>"
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		require.NoError(b, readSitemap(strings.NewReader(text), -1, func(entry) bool { return true }))
	}
}
