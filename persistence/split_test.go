package persistence_test

import (
	"archive/zip"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/persistence"
)

type page struct {
	URL  string `json:"url"`
	Text string `json:"text"`
}

func pages(template string) *persistence.Output[page] {
	return persistence.Files[page](template, persistence.AsText("text"), nil)
}

func TestFilesAreNamedByOrigin(t *testing.T) {
	t.Chdir(t.TempDir())
	p := persistence.Files[int]("out/{site}/{path}.jsonl", persistence.AsJSONLines(), nil)
	a, b := crawl.Origin{URL: "http://cdn.a.test/x", Site: "a.test"}, crawl.Origin{URL: "http://b.test:81/", Site: "b.test:81"}
	origins := []crawl.Origin{a, b, a}
	for i := range origins {
		origins[i].Item = i + 1
	}
	require.NoError(t, p.Open(t.Context()))
	require.NoError(t, p.Persist(crawl.WithOrigins(t.Context(), origins), []int{1, 2, 3}))
	require.NoError(t, p.Commit(t.Context()))
	assert.Equal(t, map[string]string{"out/a.test/x.jsonl": "1\n3\n", "out/b.test_81/index.jsonl": "2\n"}, tree(t))
	assert.Equal(t, []string{"out"}, p.Written())
}

func TestFilesKeepTheirOwnColumnsAcrossSpills(t *testing.T) {
	t.Chdir(t.TempDir())
	long := strings.Repeat("x", 3<<20)
	save(t, persistence.Files[map[string]string]("out/{k}/a.csv", persistence.AsCSV(nil), nil), true, []map[string]string{
		{"k": "1", "u": "", "v": ""}, {"k": "2", "u": "", "v": long}, {"k": "1", "w": "3"}, {"k": "2", "z": "4"},
	}...)
	got := tree(t)
	assert.Equal(t, "k,u,v,w\n1,,,\n1,,,3\n", got["out/1/a.csv"])
	assert.Equal(t, "k,u,v,z\n2,,,\n2,,,4\n", strings.Replace(got["out/2/a.csv"], long, "", 1))
}

func TestPagePaths(t *testing.T) {
	for path, want := range map[string]string{
		"":                    "index",
		"/guide/":             "guide/index",
		"/guide/intro.html#a": "guide/intro",
		"/list?page=2":        "list@page=2",
		"/caf%C3%A9/100%":     "café/100%25",
		"/../%2e%2e/a%2Fb":    "%2E%2E/%2E%2E/a%2Fb",
		"/a.md/b":             "a.md_/b",
		"/a.partial":          "a.partial_",
	} {
		t.Chdir(t.TempDir())
		save(t, pages("{site}/{path}.md"), true, page{"https://u:pw@www.a.test" + path, "text"})
		assert.Equal(t, map[string]string{"a.test/" + want + ".md": "text"}, tree(t))
	}
}

func TestNoPageOverwritesAnotherOrEscapes(t *testing.T) {
	var items []page
	for i, path := range []string{
		"/a", "/a", "/a", "/a.html", "/A", "//a", "/a.md", "/a.md/b", "/a.partial", "/../../x", `/..\..\x`, "/con", "/\x00",
		"/" + strings.Repeat("é", 3000), strings.Repeat("/deep", 1500),
	} {
		items = append(items, page{"http://a.test" + path, fmt.Sprint(i)})
	}
	for _, template := range []string{"out/{path}.md", "out/{url}/{url}{url}.md", "out/{site}.md"} {
		t.Chdir(t.TempDir())
		save(t, pages(template), true, items...)
		save(t, pages(template), true, items...)
		texts := map[string]bool{}
		for name, text := range tree(t) {
			assert.True(t, strings.HasPrefix(name, "out/"), name)
			assert.False(t, texts[text], "a second run must use the same names")
			texts[text] = true
		}
		assert.Len(t, texts, len(items), template)
	}
}

func TestManyFilesFollowTheOutputRule(t *testing.T) {
	t.Chdir(t.TempDir())
	p := persistence.Files[int]("out/p{batch}.jsonl", persistence.AsJSONLines(), &persistence.FilesOptions{Batch: 2})
	save(t, p, true, 1, 2, 3, 4, 5)
	want := map[string]string{"out/p00001.jsonl": "1\n2\n", "out/p00002.jsonl": "3\n4\n", "out/p00003.jsonl": "5\n"}
	assert.Equal(t, want, tree(t))

	save(t, p, false, 6, 7, 8)
	maps.Copy(want, map[string]string{"out/p00001.partial.jsonl": "6\n7\n", "out/p00002.partial.jsonl": "8\n"})
	assert.Equal(t, want, tree(t))

	save(t, p, true, 9)
	assert.Equal(t, map[string]string{"out/p00001.jsonl": "9\n"}, tree(t))
}

func TestRowsOutgrowTheBuffer(t *testing.T) {
	t.Chdir(t.TempDir())
	var items []map[string]string
	want := map[string]string{}
	for n := range 300 {
		site, text := fmt.Sprint(n%3), strings.Repeat(fmt.Sprint(n), 8000)
		items = append(items, map[string]string{"site": site, "text": text})
		want[site+".csv"] += site + "," + text + "\n"
	}
	save(t, persistence.Files[map[string]string]("{site}.csv", persistence.AsCSV(&persistence.CSVOptions{NoHeader: true}), nil), true, items...)
	assert.True(t, maps.Equal(want, tree(t)))
}

func TestArchiveOfPages(t *testing.T) {
	t.Chdir(t.TempDir())
	p := pages("docs.zip/{path}.md")
	save(t, p, false, page{"http://a.test/old", "old"})
	assert.Equal(t, []string{"docs.partial.zip"}, p.Written())
	save(t, p, true, page{"http://a.test/a/b", "text"})
	assert.Equal(t, []string{"docs.zip"}, slices.Collect(maps.Keys(tree(t))))
	archive, err := zip.OpenReader("docs.zip")
	require.NoError(t, err)
	defer archive.Close()
	data, err := fs.ReadFile(archive, "a/b.md")
	require.NoError(t, err)
	assert.Equal(t, "text", string(data))
}
