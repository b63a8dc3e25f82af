package main

import (
	"bufio"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/internal/testkit/testenv"
)

// A wiki is a scratch copy of Debian's MediaWiki, served on loopback.
type wiki struct{ dir, url string }

func startWiki(t *testing.T) wiki {
	const source = "/usr/share/mediawiki"
	if _, err := os.Stat(source); err != nil {
		testenv.Missing(t, "MediaWiki")
	}
	w := wiki{dir: t.TempDir()}
	require.NoError(t, fs.WalkDir(os.DirFS(source), ".", func(path string, d fs.DirEntry, err error) error {
		isTranslation := strings.Contains(path, "i18n/") && strings.HasSuffix(path, ".json") && d.Name() != "en.json"
		switch {
		case err != nil:
			return err
		case path == "extensions-core" || path == "resources/lib":
			return fs.SkipDir
		case d.IsDir():
			return os.MkdirAll(filepath.Join(w.dir, path), 0o777)
		case isTranslation || !d.Type().IsRegular(): // its links lead to the machine's own wiki
			return nil
		}
		data, err := os.ReadFile(filepath.Join(source, path))
		if err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(w.dir, path), data, 0o666)
	}))
	server := exec.CommandContext(t.Context(), "php", "-d", "opcache.revalidate_freq=0", "-S", "127.0.0.1:0", "-t", w.dir)
	log, err := server.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() }) // the test's context kills it
	greeting, err := bufio.NewReader(log).ReadString('\n')
	require.NoError(t, err)
	go func() { _, _ = io.Copy(io.Discard, log) }()
	w.url = regexp.MustCompile(`http://127\.0\.0\.1:\d+`).FindString(greeting)
	w.script(t, "install.php", "--dbtype", "sqlite", "--dbpath", t.TempDir(), "--server", w.url, "--scriptpath", "", "--pass", "green-tea-at-eighty", "Teas", "Admin")
	return w
}

func (w wiki) script(t *testing.T, name string, args ...string) {
	cmd := exec.CommandContext(t.Context(), "php", append([]string{filepath.Join(w.dir, "maintenance", name)}, args...)...)
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, string(out))
}

func (w wiki) configure(t *testing.T, settings string) {
	path := filepath.Join(w.dir, "LocalSettings.php")
	write(t, path, read(t, path)+settings+"\n")
}

// The wiki changes its skin, and its list of changes from tables to bullets.
func TestMendOnAWikiThatChangesItsTheme(t *testing.T) {
	t.Parallel()
	w, dir := startWiki(t), t.TempDir()
	args := []string{"--rc", "--user", "Admin", "--summary", "First notes"}
	for i, tea := range []string{"Assam", "Darjeeling", "Gyokuro", "Keemun", "Oolong"} {
		path := filepath.Join(dir, tea+".txt")
		write(t, path, tea+" is a tea."+strings.Repeat(" It is picked by hand.", i+1))
		args = append(args, path)
	}
	w.script(t, "importTextFiles.php", args...)
	w.configure(t, `$wgDefaultSkin = "vector"; $wgDefaultUserOptions["usenewrc"] = 1;`)

	jobs := map[string]string{
		"changes": `Special:RecentChanges&hidebots=0
each: table.mw-changeslist-line
detail: .mw-changeslist-line-inner a.mw-changeslist-title
fields:
  - page=td .mw-title
  - bytes=.mw-changeslist-line-inner .mw-diff-bytes
  - text=detail:.vector-body .mw-parser-output p
  - edited=detail:#footer-info-lastmod`,
		"search": `Special:Search&search=tea&fulltext=1&limit=3
each: .vector-body li.mw-search-result
follow: .vector-body a.mw-nextlink
fields:
  - page=.mw-search-result-heading
  - size=.mw-search-result-data`,
	}
	before := map[string][]string{}
	for name, text := range jobs {
		file := filepath.Join(dir, name+".yaml")
		write(t, file, fmt.Sprintf("delay: 0\nurls: %s/index.php?title=%s\n", w.url, text))
		before[name] = strings.Split(expect(t, exitComplete, "run", file).stdout, "\n")
		require.Greater(t, len(before[name]), 5, name)
	}
	w.configure(t, `$wgDefaultSkin = "monobook"; $wgDefaultUserOptions["usenewrc"] = 0;`)
	for name := range jobs {
		file := filepath.Join(dir, name+".yaml")
		expect(t, exitCheck, "run", file)
		t.Log(expect(t, exitComplete, "mend", file, "--write").stdout)
		assert.ElementsMatch(t, before[name], strings.Split(expect(t, exitComplete, "run", file).stdout, "\n"), name)
	}
}
