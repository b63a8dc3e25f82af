package output_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/componenttest"
	"github.com/trawl/trawl/persistence"
	"github.com/trawl/trawl/persistence/internal/readback"
	"github.com/trawl/trawl/persistence/output"
)

func TestEveryFileConforms(t *testing.T) {
	for target, files := range map[string]string{
		"a.csv": "", "a.TSV": "", "a.json": "", "a.jsonl": "", "a.xml": "", "a.xlsx": "", "a.parquet": "",
		"a.csv.gz": "", "a.jsonl.ZST": "", "a.xml.zip": "", "a.zip": "",
		"out/{site}.csv":     "out/*.csv",
		"{batch}.jsonl.gz":   "*.gz",
		"{batch}.xml":        "*.xml",
		"a.zip/{batch}.json": "a.zip",
	} {
		t.Run(strings.ReplaceAll(target, "/", " "), func(t *testing.T) {
			t.Parallel()
			componenttest.TestPersister(t, func(t *testing.T) componenttest.Destination {
				dir := folder(t)
				return componenttest.Destination{
					New: func() components.Persister[components.Record] {
						return output.New[components.Record](filepath.Join(dir, target), &output.Options{Batch: 400})
					},
					Read: func() (readback.Rows, error) {
						if files == "" {
							return readback.Files(filepath.Join(dir, target))
						}
						return readback.Files(filepath.Join(dir, files))
					},
				}
			})
		})
	}
}

// folder is TempDir without the test's name, which may hold braces.
func folder(t testing.TB) string {
	dir, err := os.MkdirTemp("", "output")
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

func save[U any](t testing.TB, p components.Persister[U], items ...U) {
	t.Helper()
	all := components.LayersOf(p)
	require.NoError(t, all.Open(t.Context()))
	require.NoError(t, p.Persist(t.Context(), items))
	require.NoError(t, all.Commit(t.Context()))
	require.NoError(t, all.Close())
}

func TestDashIsJSONLines(t *testing.T) {
	var out bytes.Buffer
	save(t, output.New[map[string]int]("-", &output.Options{Stdout: &out}), map[string]int{"a": 1})
	assert.Equal(t, "{\"a\":1}\n", out.String())
}

func TestOptionsAndContentFields(t *testing.T) {
	t.Chdir(t.TempDir())
	page := map[string]string{"url": "http://a.test/x", "markdown": "# M", "text": "T", "html": "<p>"}
	for target, want := range map[string][2]string{
		"{path}.MD":   {"x.MD", "# M"},
		"{path}.txt":  {"x.txt", "T"},
		"{path}.html": {"x.html", "<p>"},
		"a.csv":       {"a.csv", "<p>;# M;T;http://a.test/x\n"},
	} {
		save(t, output.New[map[string]string](target, &output.Options{CSV: persistence.CSVOptions{Separator: ';', NoHeader: true}}), page)
		got, err := os.ReadFile(want[0])
		require.NoError(t, err)
		assert.Equal(t, want[1], string(got))
	}
	assert.Equal(t, "markdown", output.ContentField("docs.zip/{path}.md"))
	assert.Empty(t, output.ContentField("a.csv"))
}

func TestBadTargetsAreRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	for target, want := range map[string]string{
		"a.xls":                               `cannot tell the format of "a.xls"`,
		"items":                               ".csv",
		"":                                    "cannot tell the format",
		"a.gz":                                "cannot tell the format",
		"{site}.zip":                          "cannot tell the format",
		"{site}.db":                           "template",
		"a.db.gz":                             "compressed",
		"no/a.db":                             "does not exist",
		"no/a.csv":                            "does not exist",
		"no/a.zip":                            "does not exist",
		"mysql://u:s3cret@127.0.0.1/db":       `"mysql://"`,
		"postgres://u:s3cret@127.0.0.1:x/db":  "not valid",
		"postgres://u:1/s3cret@127.0.0.1/db":  "percent-encoded",
		"postgres://u:a@s3cret@127.0.0.1/db":  "percent-encoded",
		"postgres:/u:s3cret@127.0.0.1/db":     "postgres://",
		"host=127.0.0.1 password=s3cret db=x": "postgres://",
	} {
		p := output.New[int](target, nil)
		err := components.LayersOf(p).Check()
		require.ErrorContains(t, err, want, target)
		assert.NotContains(t, err.Error(), "s3cret")
		assert.Error(t, p.Persist(t.Context(), []int{1}))
	}
}
