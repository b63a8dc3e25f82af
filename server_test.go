package trawl_test

import (
	"context"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components"
)

// A locatedWeb has the hosts whose names start with "far" at addresses of their own.
type locatedWeb struct{ *web }

func (locatedWeb) Resolve(_ context.Context, hostname string) netip.Addr {
	if strings.HasPrefix(hostname, "far") {
		return netip.AddrFrom4([4]byte{203, 0, 113, hostname[3]})
	}
	return netip.AddrFrom4([4]byte{203, 0, 113, 1})
}

func (locatedWeb) UserAgent() string { return "MyBot/1.0" }

func TestNamesOfOneServerShareItsAllowance(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		near := slices.Concat(numbered("https://s%d.shop.test/", 60), numbered("http://shop.test/%d", 9), numbered("https://www.shop.test/%d", 9))
		w := everywhere()
		w.robots = "answer"
		items, _, err := crawl(t, locatedWeb{w}, nil, near...)
		require.NoError(t, err)
		assert.Len(t, items, 78)
		assert.Equal(t, 100*time.Millisecond, slices.Min(gaps(w.hits(""))), "robots.txt counts too")
		assert.Equal(t, 100*time.Millisecond, slices.Max(gaps(w.hits(""))))

		for name, c := range map[string]struct {
			urls    []string
			located bool
			want    time.Duration
		}{
			"one address":               {near[:8], true, 2 * time.Second},
			"other addresses":           {numbered("https://far%d.shop.test/", 8), true, time.Second},
			"other domains":             {numbered("https://shop%d.test/", 8), true, time.Second},
			"other ports":               {numbered("https://shop.test:800%d/", 8), true, time.Second},
			"a sender that cannot tell": {numbered("https://far%d.shop.test/", 8), false, 2 * time.Second},
		} {
			w, began := everywhere(), time.Now()
			w.takes = time.Second
			var sender components.HTTPSender = w
			if c.located {
				sender = locatedWeb{w}
			}
			_, _, err := crawl(t, sender, fast(), c.urls...)
			require.NoError(t, err)
			assert.Equal(t, c.want, time.Since(began), name)
		}
	})
}

func TestACrawlDelayHoldsAcrossAServersNames(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := everywhere()
		w.robots = "User-agent: *\nCrawl-delay: 2"
		_, _, err := crawl(t, w, nil, slices.Concat(numbered("https://shop.test/%d", 5), numbered("https://www.shop.test/%d", 5))...)
		require.NoError(t, err)
		assert.Equal(t, 2*time.Second, slices.Min(gaps(w.hits(""))))
	})
}

func TestRobotsTxtIsReadForTheSendersName(t *testing.T) {
	w := everywhere()
	w.robots = "User-agent: MyBot\nDisallow: /"
	_, _, err := crawl(t, locatedWeb{w}, fast(), "https://shop.test/")
	require.ErrorContains(t, err, "forbidden by robots.txt")
	_, _, err = crawl(t, w, fast(), "https://shop.test/")
	require.NoError(t, err)
}

func TestAHostThatDeniesEverythingIsSlowedAndThenLeftAlone(t *testing.T) {
	for _, served := range []int{0, 20} {
		synctest.Test(t, func(t *testing.T) {
			w := &web{}
			w.answer = func(*components.Request, int) (*components.Response, error) {
				if len(w.hits("")) <= served {
					return html("tea"), nil
				}
				return status(http.StatusForbidden), nil
			}
			items, report, err := crawl(t, w, nil, numbered("https://shop.test/%d", 100)...)
			require.ErrorIs(t, err, trawl.ErrPagesFailed)
			assert.Len(t, items, served)
			assert.Equal(t, map[string]int{"HTTP 403": 100 - served}, report.FailedBy)
			assert.Len(t, w.hits(""), served+16)
			assert.Greater(t, slices.Max(gaps(w.hits(""))), 3*time.Second)
		})
	}
}

func TestALongRunOfPrivatePagesCostsNoOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := &web{answer: func(req *components.Request, _ int) (*components.Response, error) {
			if strings.Contains(req.URL, "private") {
				return status(http.StatusForbidden), nil
			}
			return html("tea"), nil
		}}
		items, _, _ := crawl(t, w, nil, slices.Concat(numbered("https://shop.test/private/%d", 200), numbered("https://shop.test/%d", 10))...)
		assert.Len(t, items, 10)
		assert.LessOrEqual(t, len(w.hits("")), 215)
		assert.Equal(t, 100*time.Millisecond, slices.Max(gaps(w.hits(""))))
	})
}
