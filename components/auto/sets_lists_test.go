package auto_test

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/auto"
)

type listCase struct {
	ID, Kind, URL, Page string
	Records             []string
}

func (c listCase) site() string {
	switch c.Kind {
	case "shops":
		u, _ := url.Parse(c.URL)
		return u.Host
	case "courts":
		site, _, _ := strings.Cut(c.ID, "_")
		return site
	}
	return c.ID[:strings.LastIndex(c.ID, "-")]
}

// found returns how many of the records' keys the best column holds.
func (c listCase) found(items []components.Record) (most int) {
	columns := map[string][]string{}
	for _, item := range items {
		for _, f := range item {
			columns[f.Name] = append(columns[f.Name], unescaped(bare(fmt.Sprint(f.Value))))
		}
	}
	keys := slices.SortedFunc(slices.Values(c.Records), func(a, b string) int { return len(b) - len(a) })
	for _, cells := range columns {
		n := 0
		for _, key := range keys {
			key = unescaped(bare(key))
			at := slices.IndexFunc(cells, func(cell string) bool {
				return strings.Contains(cell, key) && (len(cell) <= 2*len(key)+20 || strings.HasPrefix(cell, "http"))
			})
			if at >= 0 {
				cells[at] = ""
				n++
			}
		}
		most = max(most, n)
	}
	return most
}

// A page is right when one column holds 90% of its records' keys, and there are
// at most 15% more items than records.
func TestListsOfRealPages(t *testing.T) {
	pages, right := 0, 0
	ofKind, rightOfKind := map[string]int{}, map[string]int{}
	for _, c := range readCases[listCase](t, "lists") {
		if !isScored(c.site()) {
			continue
		}
		pages++
		ofKind[c.Kind]++
		resp := setPage(t, "lists", c.Page, c.URL)
		layout, err := auto.FindList(resp)
		parsed, _ := auto.Parser(nil, nil).Parse(t.Context(), resp)
		assert.True(t, err != nil || len(parsed.Items) > 0, "%s: the selector that was chosen matches nothing", c.ID)
		found, want := c.found(parsed.Items), float64(len(c.Records))
		if float64(found) >= 0.9*want && float64(len(parsed.Items)) <= 1.15*want+1 {
			right++
			rightOfKind[c.Kind]++
		} else {
			logMiss(t, "%s: %d of %d records in %d items of %s %v", c.ID, found, len(c.Records), len(parsed.Items), layout.Each, err)
		}
	}
	t.Logf("%d of %d pages right: %.3f", right, pages, float64(right)/float64(pages))
	t.Logf("by kind: %v of %v", rightOfKind, ofKind)
	assert.GreaterOrEqual(t, float64(right), 0.8*float64(pages))
}

func BenchmarkFindListOnRealPages(b *testing.B) {
	var pages []*components.Response
	for _, c := range readCases[listCase](b, "lists") {
		pages = append(pages, setPage(b, "lists", c.Page, c.URL))
	}
	for i := 0; b.Loop(); i++ {
		page := pages[i%len(pages)]
		_, _ = auto.FindList(&components.Response{URL: page.URL, Header: page.Header, Body: page.Body})
	}
}
