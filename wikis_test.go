package trawl_test

import (
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components/sender"
	"github.com/trawl/trawl/internal/testkit/wikitest"
)

// assertReadsAWiki crawls a wiki, whose articles' addresses match a pattern.
func assertReadsAWiki(t *testing.T, url, articleURL, advice string) {
	const tooMany = 5000
	items, report, _ := crawl(t, sender.HTTP(nil), &trawl.Options{Delay: trawl.None, MaxPages: tooMany}, url)
	assert.Less(t, report.Done, tooMany-500, "it ends by itself")
	articles, last := 0, 0
	for i, item := range items {
		if regexp.MustCompile(articleURL).MatchString(item) {
			articles, last = articles+1, i
		}
	}
	t.Logf("%s; the last article is page %d", report, last+1)
	assert.Equal(t, wikitest.Articles, articles)
	assert.Less(t, last, 3*wikitest.Articles, "the articles come first")
	assert.Contains(t, strings.Join(report.Warnings, "\n"), advice)
}

func TestDokuWiki(t *testing.T) {
	t.Parallel()
	url, _ := wikitest.DokuWiki(t)
	assertReadsAWiki(t, url, `doku\.php\?id=topic\d+$`, "Deny '[?&](do)='") // new pages are all noindex for some days
}

func TestMediaWiki(t *testing.T) {
	t.Parallel()
	assertReadsAWiki(t, wikitest.MediaWiki(t), `index\.php(/|\?title=)Topic\d+$`, "SkipNoIndex")
}

func TestFollowingLinksWithCookiesEditsNothing(t *testing.T) {
	t.Parallel()
	url, data := wikitest.DokuWiki(t)
	member := sender.HTTP(&sender.Options{Header: http.Header{"Cookie": {"member=yes"}}})
	items, report, _ := crawl(t, member, &trawl.Options{Delay: trawl.None, MaxDepth: 2}, url)
	assert.NotContains(t, strings.Join(items, " "), "do=edit")
	assert.Positive(t, report.SkippedBy["link that acts"])
	locks, err := filepath.Glob(filepath.Join(data, "locks", "*.lock"))
	require.NoError(t, err)
	assert.Empty(t, locks)
}
