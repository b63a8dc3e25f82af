package extract_test

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"io"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/publicsuffix"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/extract"
	"github.com/trawl/trawl/internal/testkit/testenv"
)

// A labelledPage is a case of a public set. Each label lists the values that are right.
type labelledPage struct {
	ID, URL, Page                  string
	Next, Price, SKU, Availability []string

	body []byte
}

func (p labelledPage) response() *components.Response {
	return &components.Response{URL: p.URL, Body: p.body, Header: http.Header{"Content-Type": {"text/html; charset=utf-8"}}}
}

// isHeldBack picks the third of the sites that no rule may be tuned to.
func (p labelledPage) isHeldBack(t testing.TB) bool {
	u, err := url.Parse(p.URL)
	require.NoError(t, err)
	site, err := publicsuffix.EffectiveTLDPlusOne(u.Hostname())
	if err != nil {
		site = u.Hostname()
	}
	hash := fnv.New32a()
	hash.Write([]byte(site))
	return hash.Sum32()%3 == 0
}

func unzip(t testing.TB, path ...string) []byte {
	f, err := os.Open(testenv.Data(t, path...))
	require.NoError(t, err)
	defer f.Close()
	r, err := gzip.NewReader(f)
	require.NoError(t, err)
	data, err := io.ReadAll(r)
	require.NoError(t, err)
	return data
}

func labelledPages(t testing.TB, set string, heldBack bool) []labelledPage {
	var pages []labelledPage
	require.NoError(t, json.Unmarshal(unzip(t, set, "cases.json.gz"), &pages))
	pages = slices.DeleteFunc(pages, func(p labelledPage) bool { return p.isHeldBack(t) != heldBack })
	for i := range pages {
		pages[i].body = unzip(t, set, pages[i].Page)
	}
	return pages
}

// scoreField checks a field's F1 on both parts of a set. It logs the misses of
// the part to tune on, and never those of the other. plain spells a value or a
// label so that the two compare.
func scoreField(t *testing.T, set, name string, least float64, labels func(labelledPage) []string, plain func(any) string) {
	field, err := extract.Lookup(name)
	require.NoError(t, err)
	for part, heldBack := range map[string]bool{"tuned": false, "held_back": true} {
		t.Run(part, func(t *testing.T) {
			var right, given, wanted float64
			pages := labelledPages(t, set, heldBack)
			for _, p := range pages {
				got, err := field.Get(p.response())
				want := labels(p)
				isRight := got != nil && slices.ContainsFunc(want, func(label string) bool { return plain(label) == plain(got) })
				if got != nil {
					given++
				}
				if len(want) > 0 {
					wanted++
				}
				if isRight {
					right++
				} else if !heldBack && (got != nil || len(want) > 0) {
					t.Logf("%s %s: got %v (error: %v), want %q", p.Page, p.URL, got, err, want)
				}
			}
			f1 := 2 * right / (given + wanted)
			t.Logf("%s: F1 %.3f on %d pages (%v right, %v given, %v labelled)", name, f1, len(pages), right, given, wanted)
			assert.GreaterOrEqual(t, f1, least)
		})
	}
}

func TestScoreOfNextPage(t *testing.T) {
	scoreField(t, "next-page", "next_page", 0.75, func(p labelledPage) []string { return p.Next }, func(v any) string {
		address, _, _ := strings.Cut(v.(string), "#")
		if unescaped, err := url.PathUnescape(address); err == nil {
			address = unescaped
		}
		return strings.TrimRight(address, "/")
	})
}

func TestScoreOfPrice(t *testing.T) {
	scoreField(t, "products", "price", 0.88, func(p labelledPage) []string { return p.Price }, func(v any) string {
		price, err := strconv.ParseFloat(strings.TrimSpace(fmt.Sprint(v)), 64)
		require.NoError(t, err)
		return fmt.Sprint(price)
	})
}

func TestScoreOfSKU(t *testing.T) {
	scoreField(t, "products", "sku", 0.80, func(p labelledPage) []string { return p.SKU }, func(v any) string { return v.(string) })
}

func TestScoreOfStock(t *testing.T) {
	scoreField(t, "products", "in_stock", 0.90, func(p labelledPage) []string { return p.Availability }, func(v any) string {
		return strconv.FormatBool(v == true || v == "InStock")
	})
}

// BenchmarkDetection times the fields on trees that are already built.
func BenchmarkDetection(b *testing.B) {
	for set, name := range map[string]string{"next-page": "next_page", "products": "price"} {
		b.Run(name, func(b *testing.B) {
			field, err := extract.Lookup(name)
			require.NoError(b, err)
			pages := append(labelledPages(b, set, false), labelledPages(b, set, true)...)
			for i := 0; b.Loop(); i++ {
				b.StopTimer()
				resp := pages[i%len(pages)].response()
				_, err := resp.HTML()
				require.NoError(b, err)
				b.StartTimer()
				_, err = field.Get(resp)
				require.NoError(b, err)
			}
		})
	}
}
