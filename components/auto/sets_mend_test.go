package auto_test

import (
	"context"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/auto"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/components/parser"
)

// A memory stands in for a store in which every run is good.
type memory map[string]string

func (m memory) Remember(key, value string)       { m[key] = value }
func (m memory) Recall(key string) (string, bool) { return m[key], false }

// mendAfter runs a parser on each version of a page, and mends it on the last.
func mendAfter(t *testing.T, p components.ResponseParser[components.Record], versions ...*components.Response) []auto.Proposal {
	kept, w := memory{}, auto.Watch("test", p)
	for _, resp := range versions {
		require.NoError(t, w.Open(t.Context()))
		_, _ = w.Parse(crawl.WithRememberer(t.Context(), kept), resp) // a broken parser may fail
	}
	last := components.SendFunc(func(context.Context, *components.Request) (*components.Response, error) {
		return versions[len(versions)-1], nil
	})
	proposals, err := w.Mend(t.Context(), last, kept)
	require.NoError(t, err)
	return proposals
}

// Each field that a real redesign broke ends mended, declined or wrong, and so
// does a good one that is spoiled.
func TestMendingRealRedesigns(t *testing.T) {
	verdicts := map[string]int{}
	for _, c := range readCases[struct {
		ID, Old, New string
		Fields       map[string]string
		Broken       []string
		Want         map[string]any
	}](t, "mend") {
		if !isScored(c.ID[:strings.LastIndex(c.ID, "-")]) {
			continue
		}
		var specs []string
		for _, name := range slices.Sorted(maps.Keys(c.Fields)) {
			specs = append(specs, name+"="+c.Fields[name])
		}
		l := layout(t, "", specs...)
		before, after := setPage(t, "mend", c.Old, "http://site.example/page"), setPage(t, "mend", c.New, "http://site.example/page")
		unmended := firstItem(t, l, after)
		changes := map[string]auto.Proposal{}
		for _, p := range mendAfter(t, parser.Fields(l.Fields, nil), before, after) {
			if changes[p.Name] = p; p.New != "" {
				l.Fields[slices.IndexFunc(l.Fields, func(f parser.Field) bool { return f.Name == p.Name })].Selector = p.New
			}
		}
		got := firstItem(t, l, after)
		for name, value := range c.Want {
			verdict := "wrong"
			switch {
			case slices.Equal(got[name], bareAll(value)) && !slices.Contains(c.Broken, name):
				continue
			case slices.Equal(got[name], bareAll(value)):
				verdict = "mended"
			case len(got[name]) == 0 || slices.Equal(got[name], unmended[name]):
				verdict = "declined"
			}
			verdicts[verdict]++
			verdicts["all"]++
			if verdict != "mended" {
				logMiss(t, "%s: %s is %s: %q gives %d values for %d, and had %d", c.ID, name, verdict, changes[name].New, len(got[name]), len(bareAll(value)), len(unmended[name]))
			}
		}
	}
	mended, wrong := float64(verdicts["mended"])/float64(verdicts["all"]), float64(verdicts["wrong"])/float64(verdicts["all"])
	t.Logf("of %d fields, %.3f mended and %.3f wrong", verdicts["all"], mended, wrong)
	if !*heldBack { // those sites are only measured
		assert.GreaterOrEqual(t, mended, 0.75)
		assert.LessOrEqual(t, wrong, 0.04)
	}
}
