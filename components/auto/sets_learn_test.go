package auto_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/auto"
	"github.com/trawl/trawl/components/parser"
)

// firstItem returns the values of a page's first item, as the sets compare them.
func firstItem(t *testing.T, layout auto.Layout, resp *components.Response) map[string][]string {
	values := map[string][]string{}
	parsed, _ := parser.Fields(layout.Fields, &parser.Options{Each: layout.Each}).Parse(t.Context(), resp)
	for _, item := range parsed.Items[:min(len(parsed.Items), 1)] {
		for _, f := range item {
			values[f.Name] = bareAll(f.Value)
		}
	}
	return values
}

func bareAll(value any) (texts []string) {
	list, ok := value.([]any)
	if !ok && value != nil && value != "" {
		list = []any{value}
	}
	for _, v := range list {
		texts = append(texts, bare(fmt.Sprint(v)))
	}
	return texts
}

// Examples from one page of a site must give the values of another.
func TestLearningFromRealPages(t *testing.T) {
	fields, right := 0, 0
	for _, c := range readCases[struct {
		ID, First, Second string
		Examples          map[string][]string
		Want              map[string][]any
	}](t, "learn") {
		if !isScored(c.ID) {
			continue
		}
		var examples []auto.Example
		for _, name := range slices.Sorted(maps.Keys(c.Examples)) {
			e := auto.Example{Name: name, Values: c.Examples[name]}
			if len(e.Values) > 1 {
				e.Type = "[]text"
			}
			examples = append(examples, e)
		}
		layout, err := auto.Learn(setPage(t, "learn", c.First, "http://site.example/first"), examples)
		got := firstItem(t, layout, setPage(t, "learn", c.Second, "http://site.example/second"))
		for name, values := range c.Want {
			fields++
			if want := bareAll(values); slices.Equal(got[name], want) {
				right++
			} else {
				logMiss(t, "%s: %s has %d values for %d: %s %v", c.ID, name, len(got[name]), len(want), layout, err)
			}
		}
	}
	t.Logf("%d of %d fields right: %.3f", right, fields, float64(right)/float64(fields))
	assert.GreaterOrEqual(t, float64(right), 0.8*float64(fields))
}
