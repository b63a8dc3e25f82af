// Package wikitest starts Debian's DokuWiki and MediaWiki on loopback, each with
// its own articles in a temporary folder.
package wikitest

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/internal/testkit/testenv"
)

// Articles is how many each wiki has. The home page links to the first of every
// five, and each to the next.
const Articles = 40

// Name returns the title of an article.
func Name(n int) string { return fmt.Sprintf("topic%02d", n) }

func article(n int) string {
	return fmt.Sprintf("This is all that is known about subject number %d. Read on at [[%s]].\n", 1000+n, Name((n+1)%Articles))
}

func home() (text string) {
	for n := 0; n < Articles; n += 5 {
		text += "[[" + Name(n) + "]] "
	}
	return text
}

// DokuWiki starts one that anybody may edit. It returns its URL, and the folder of its data.
func DokuWiki(t *testing.T) (url, data string) {
	const root, debianConf = "/usr/share/dokuwiki", "/etc/dokuwiki/"
	need(t, root)
	conf, data := t.TempDir()+"/", t.TempDir()
	for _, folder := range strings.Fields("pages attic media media_attic media_meta meta cache index locks tmp log") {
		require.NoError(t, os.Mkdir(filepath.Join(data, folder), 0o700))
	}
	write(t, conf+"local.php", fmt.Sprintf("<?php $conf['savedir'] = '%s'; $conf['useacl'] = 0; $conf['updatecheck'] = 0; $conf['dnslookups'] = 0;", data))
	write(t, conf+"prepend.php", fmt.Sprintf("<?php define('DOKU_MAIN_CONF', '%s'); define('DOKU_CONF', '%s');", debianConf, conf))
	write(t, filepath.Join(data, "pages", "start.txt"), home())
	for n := range Articles {
		write(t, filepath.Join(data, "pages", Name(n)+".txt"), article(n))
	}
	address := freeAddress(t)
	serve(t, address, root, nil, "-d", "auto_prepend_file="+conf+"prepend.php")
	return "http://" + address + "/doku.php", data
}

// MediaWiki starts one on SQLite, and returns its URL.
func MediaWiki(t *testing.T) (url string) {
	const root = "/usr/share/mediawiki"
	need(t, root)
	dir, address := t.TempDir(), freeAddress(t)
	env := []string{"MW_CONFIG_FILE=" + filepath.Join(dir, "LocalSettings.php")}
	run := func(script string, args ...string) {
		cmd := exec.CommandContext(t.Context(), "php", append([]string{filepath.Join(root, "maintenance", script)}, args...)...)
		cmd.Env = append(os.Environ(), env...)
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", out)
	}
	run("install.php", "--dbtype", "sqlite", "--dbpath", dir, "--confpath", dir, "--server", "http://"+address, "--scriptpath", "",
		"--skins", "Vector", "--pass", "a password for tests", "Tests", "Admin")
	files := []string{filepath.Join(dir, "Main_Page")}
	write(t, files[0], home())
	for n := range Articles {
		files = append(files, filepath.Join(dir, Name(n)))
		write(t, files[n+1], article(n))
	}
	slices.Reverse(files) // a link to a page that comes later would be one to create it
	run("importTextFiles.php", append([]string{"--overwrite"}, files...)...)
	serve(t, address, root, env)
	return "http://" + address + "/index.php"
}

func need(t *testing.T, root string) {
	_, noPHP := exec.LookPath("php")
	if _, absent := os.Stat(root); absent != nil || noPHP != nil {
		testenv.Missing(t, filepath.Base(root)+", with php-cli and php-sqlite3,")
	}
}

func write(t *testing.T, path, text string) {
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
}

func freeAddress(t *testing.T) string {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer l.Close()
	return l.Addr().String()
}

// serve runs PHP's own server until the test ends.
func serve(t *testing.T, address, root string, env []string, args ...string) {
	cmd := exec.CommandContext(t.Context(), "php", append(args, "-d", "opcache.enable_cli=1", "-S", address, "-t", root)...)
	cmd.Env = append(os.Environ(), env...)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // the end of the context has killed it
	require.Eventually(t, func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	}, time.Minute, 20*time.Millisecond)
}
