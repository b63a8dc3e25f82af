package local_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/componenttest"
	"github.com/trawl/trawl/components/local"
)

func tree(t *testing.T, names ...string) string {
	dir := t.TempDir()
	for _, name := range names {
		path := filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o777))
		require.NoError(t, os.WriteFile(path, []byte(name), 0o666))
	}
	return dir
}

func TestAFolderGivesItsPages(t *testing.T) {
	dir := tree(t, "a #1 100%?.html", "b.htm", "b_files/frame.html", "c/é.HTML", "c/notes.txt", ".git/x.html", "._b.htm")
	files := local.Sender(componenttest.NewSender(), []string{dir}, nil)
	var got []string
	for req, err := range local.Seeds(dir)(t.Context()) {
		require.NoError(t, err)
		resp, err := files.Send(t.Context(), req)
		require.NoError(t, err)
		got = append(got, string(resp.Body))
	}
	assert.Equal(t, []string{"a #1 100%?.html", "b.htm", "c/é.HTML"}, got)
}

func TestLinksReachOnlyWhatWasNamed(t *testing.T) {
	dir := tree(t, "saved/a.html", "saved/b.html", "saved/keys.txt", "saved/.private/c.html", "other.html")
	files := local.Sender(componenttest.NewSender(), []string{filepath.Join(dir, "saved/a.html")}, nil)
	base, err := local.URL(dir)
	require.NoError(t, err)
	status := func(req *components.Request) int {
		resp, err := files.Send(t.Context(), req)
		require.NoError(t, err)
		return resp.StatusCode
	}
	for name, want := range map[string]int{
		"saved/a.html": 200, "saved/b.html": 200,
		"saved/keys.txt": 404, "saved/.private/c.html": 404, "other.html": 404, "saved/..%2Fother.html": 404,
	} {
		assert.Equal(t, want, status(&components.Request{URL: base + "/" + name}), name)
	}
	assert.Equal(t, 404, status(&components.Request{URL: base + "/saved/a.html", Referer: "https://shop.test/"}))
}

func TestAFileOverTheLimitNamesTheOption(t *testing.T) {
	dir := tree(t, "a.html")
	url, err := local.URL(filepath.Join(dir, "a.html"))
	require.NoError(t, err)
	files := local.Sender(componenttest.NewSender(), []string{dir}, &local.Options{MaxBody: 2})
	_, err = files.Send(t.Context(), &components.Request{URL: url})
	assert.ErrorContains(t, err, "raise local.Options.MaxBody")
}
