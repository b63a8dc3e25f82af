package persistence_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/persistence"
)

type book struct {
	Title string  `json:"title"`
	Price float64 `json:"price"`
}

func save[U any](t *testing.T, p *persistence.Output[U], commit bool, items ...U) {
	t.Helper()
	require.NoError(t, p.Open(t.Context()))
	require.NoError(t, p.Persist(t.Context(), items))
	if commit {
		require.NoError(t, p.Commit(t.Context()))
	}
	require.NoError(t, p.Close())
}

// tree returns the content of every file under the working folder.
func tree(t *testing.T) map[string]string {
	t.Helper()
	files := map[string]string{}
	require.NoError(t, filepath.WalkDir(".", func(path string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		files[filepath.ToSlash(path)] = string(data)
		return err
	}))
	return files
}

func TestOnlyCommitReplacesTheFile(t *testing.T) {
	t.Chdir(t.TempDir())
	p := persistence.JSON[int]("a.json")

	save(t, p, false)
	assert.Empty(t, tree(t))
	assert.Empty(t, p.Written())

	save(t, p, true, 1)
	save(t, p, false, 2, 3)
	assert.Equal(t, map[string]string{"a.json": "[\n1\n]\n", "a.partial.json": "[\n2,\n3\n]\n"}, tree(t))
	assert.Equal(t, []string{"a.partial.json"}, p.Written())

	save(t, p, true)
	require.Error(t, p.Commit(t.Context()), "the run is over")
	assert.Equal(t, map[string]string{"a.json": "[]\n"}, tree(t))
	assert.Equal(t, []string{"a.json"}, p.Written())
}

func TestPartialKeepsBothExtensions(t *testing.T) {
	t.Chdir(t.TempDir())
	save(t, persistence.CSV[int]("v1.2.csv.gz"), false, 1)
	assert.FileExists(t, "v1.2.partial.csv.gz")
}

func TestRunAgainHasOneHeader(t *testing.T) {
	t.Chdir(t.TempDir())
	p := persistence.TSV[book]("a.tsv")
	save(t, p, true)
	assert.Equal(t, "title\tprice\n", tree(t)["a.tsv"])
	save(t, p, false, book{"A", 1})
	save(t, p, true, book{"A", 1}, book{"B", 2})
	assert.Equal(t, map[string]string{"a.tsv": "title\tprice\nA\t1\nB\t2\n"}, tree(t))
}

func TestBadSettingsAreRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("file", nil, 0o666))
	for want, p := range map[string]*persistence.Output[book]{
		"empty":           persistence.CSV[book](""),
		"is a folder":     persistence.CSV[book]("."),
		"does not exist":  persistence.CSV[book]("no/a.csv"),
		"file/a.csv":      persistence.CSV[book]("file/a.csv"),
		"cannot separate": persistence.File[book]("a.csv", persistence.AsCSV(&persistence.CSVOptions{Separator: '"'})),
		"no format":       persistence.File[book]("a.csv", nil),
		"nil":             persistence.Writer[book](nil, persistence.AsJSON()),
		"no placeholder":  persistence.Files[book]("a.json", persistence.AsJSON(), nil),
		"within braces":   persistence.Files[book]("{site.json", persistence.AsJSON(), nil),
		`".."`:            persistence.Files[book]("{site}/../../a.json", persistence.AsJSON(), nil),
		`field "titel"`:   persistence.Files[book]("{titel}.json", persistence.AsJSON(), nil),
		"not a folder":    persistence.Files[book]("file/{site}.json", persistence.AsJSON(), nil),
	} {
		require.ErrorContains(t, p.Check(), want)
		require.ErrorContains(t, p.Persist(t.Context(), []book{{}}), want)
		require.NoError(t, p.Close())
	}
	assert.Len(t, tree(t), 1)
}

func TestItemsSurviveAFileThatCannotBeReplaced(t *testing.T) {
	t.Chdir(t.TempDir())
	p := persistence.JSONLines[int]("a.jsonl")
	require.NoError(t, p.Persist(t.Context(), []int{1}))
	require.NoError(t, os.MkdirAll("a.jsonl/in the way", 0o777))
	require.ErrorContains(t, p.Commit(t.Context()), "a.partial.jsonl")
	assert.Equal(t, map[string]string{"a.partial.jsonl": "1\n"}, tree(t))
}

func TestLiveWriterIsNotSweptAway(t *testing.T) {
	t.Chdir(t.TempDir())
	first := persistence.JSONLines[int]("a.jsonl")
	require.NoError(t, first.Persist(t.Context(), []int{1}))
	save(t, persistence.JSONLines[int]("a.jsonl"), true, 2)
	require.NoError(t, first.Commit(t.Context()))
	assert.Equal(t, map[string]string{"a.jsonl": "1\n"}, tree(t))
}

func TestACommittedRunWithNoItemsLeavesNoOldBatch(t *testing.T) {
	t.Chdir(t.TempDir())
	p := persistence.Files[int]("out/part-{batch}.jsonl", persistence.AsJSONLines(), &persistence.FilesOptions{Batch: 1})
	save(t, p, true, 1, 2)
	save(t, p, false)
	assert.Len(t, tree(t), 2)
	save(t, p, true)
	assert.Empty(t, tree(t))
}
