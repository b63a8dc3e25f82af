package job

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components/auto"
)

func TestARepairChangesOnlyItsSelector(t *testing.T) {
	for name, c := range map[string]struct {
		before, selector, after string // after is "" if the file must be refused
	}{
		"a mapping":             {before: "each: h1\nfields:\n  other: h1\n  name: h1 # why\n", selector: ".name", after: "each: h1\nfields:\n  other: h1\n  name: .name # why\n"},
		"one that needs quotes": {before: "fields:\n  name: h1\n", selector: "#name", after: "fields:\n  name: '#name'\n"},
		"a list of flags":       {before: "fields:\n- name:int=page:h1::regexp(h1)\n", selector: "p #n", after: "fields:\n- 'name:int=page:p #n::regexp(h1)'\n"},
		"one line":              {before: `fields: {other: "h1", name: "h1"}`, selector: "b, i", after: `fields: {other: "h1", name: "b, i"}`},
		"its own keys":          {before: "fields:\n  name:\n    selector: h1\n    required: true\n", selector: "b", after: "fields:\n  name:\n    selector: b\n    required: true\n"},
		"as Windows saves it":   {before: "\ufefffields:\r\n  name: h1\r\n", selector: "b", after: "\ufefffields:\r\n  name: b\r\n"},
		"a route":               {before: "fields: {name: h1}\nroutes:\n- path: /a\n  fields: {name: h1}\n", selector: "b", after: "fields: {name: h1}\nroutes:\n- path: /a\n  fields: {name: b}\n"},
		"a level":               {before: "fields: {name: h1}\nchildren:\n  part:\n    fields: {name: h1}\n", selector: "b", after: "fields: {name: h1}\nchildren:\n  part:\n    fields: {name: b}\n"},
		"a shared anchor":       {before: "fields:\n  other: &s h1\n  name: *s\n", selector: "b"},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "job.yaml")
			require.NoError(t, os.WriteFile(path, []byte(c.before), 0o600))
			j, err := Load(path)
			require.NoError(t, err)
			err = j.WriteRepairs([]Repair{{Proposal: auto.Proposal{Part: auto.Field, Name: "name", Old: "h1", New: c.selector}}})
			want := c.after
			if want == "" {
				want = c.before
				assert.ErrorContains(t, err, "by hand")
			} else {
				assert.NoError(t, err)
			}
			text, err := os.ReadFile(path)
			require.NoError(t, err)
			assert.Equal(t, want, string(text))
		})
	}
}
