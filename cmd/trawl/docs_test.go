//go:build unix

package main

import (
	"fmt"
	"io/fs"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/internal/shop"
)

// manual returns the text of the README and of each page under docs/, by absolute path.
func manual(t *testing.T) map[string]string {
	root, err := filepath.Abs("../..")
	require.NoError(t, err)
	paths, _ := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	guides, _ := filepath.Glob(filepath.Join(root, "docs", "guides", "*.md"))
	pages := map[string]string{}
	for _, path := range slices.Concat(paths, guides, []string{filepath.Join(root, "README.md")}) {
		pages[path] = read(t, path)
	}
	return pages
}

// blocks returns the language and the text of a page's code blocks.
func blocks(page string) (all [][2]string) {
	for _, m := range regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```").FindAllStringSubmatch(page, -1) {
		all = append(all, [2]string{m[1], m[2]})
	}
	return all
}

func TestGoInTheManualComesFromCodeThatIsTested(t *testing.T) {
	bare := func(code string) string {
		return strings.Join(strings.Fields(regexp.MustCompile(`(?m)^\s*//.*`).ReplaceAllString(code, "")), " ")
	}
	var code strings.Builder
	require.NoError(t, filepath.WalkDir("../..", func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".go") || strings.HasSuffix(path, ".tmpl") {
			code.WriteString(bare(read(t, path)))
		}
		return err
	}))
	for path, page := range manual(t) {
		for _, block := range blocks(page) {
			assert.True(t, block[0] != "go" || strings.Contains(code.String(), bare(block[1])), "%s:\n%s", path, block[1])
		}
	}
}

func TestLinksInTheManualLeadSomewhere(t *testing.T) {
	pages, code := manual(t), regexp.MustCompile("(?s)```.*?```|`.*?`")
	for path, page := range pages {
		for _, link := range regexp.MustCompile(`\]\(([\w./-]*)#?([\w-]*)\)`).FindAllStringSubmatch(code.ReplaceAllString(page, ""), -1) {
			target := path
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(path), link[1])
			}
			_, err := os.Stat(target)
			assert.NoError(t, err, path)
			if link[2] != "" {
				heading := regexp.MustCompile(`(?im)^#+ \W*` + strings.ReplaceAll(link[2], "-", `\W+`) + `\W*$`)
				assert.True(t, heading.MatchString(pages[target]), "%s: %s", path, link[0])
			}
		}
	}
}

// Each reference page's commands and job files that name the practice shop are run,
// in order. TestGuides runs those of the guides.
func TestCommandsInTheManualWork(t *testing.T) {
	t.Parallel()
	documented := fmt.Sprint("http://127.0.0.1:", demoPort)
	for path, page := range manual(t) {
		name := filepath.Base(path)
		if isGuide := filepath.Base(filepath.Dir(path)) == "guides"; isGuide || !strings.Contains(page, documented) {
			continue
		}
		t.Run(name, func(t *testing.T) {
			if strings.Contains(page, "--render") {
				findChromium(t)
			}
			site := httptest.NewServer(shop.Handler())
			defer site.Close()
			url, self := site.URL, child(t)
			script := "set -e\ntrawl() { " + shellQuote(self.Path) + ` "$@"; }` + "\n"
			for _, block := range blocks(page) {
				switch text := strings.ReplaceAll(block[1], documented, url); {
				case text == block[1]:
				case block[0] == "yaml":
					script += "cat > job.yaml <<'END'\n" + text + "END\ntrawl run job.yaml --delay 0\n"
				case block[0] == "sh":
					script += text
				}
			}
			sh := exec.CommandContext(t.Context(), "sh", "-c", script)
			sh.Dir = t.TempDir()
			sh.Env = append(self.Environ(), "SHOP_PASSWORD="+shop.Password)
			out, err := sh.CombinedOutput()
			require.NoError(t, err, string(out))
			assert.Regexp(t, `(?m)^[1-9]\d* items from`, string(out))
			assert.NotContains(t, string(out), "Matched nothing")
		})
	}
}
