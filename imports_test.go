package trawl_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const module = "github.com/trawl/trawl"

func goList(t *testing.T, args ...string) string {
	out, err := exec.CommandContext(t.Context(), "go", append([]string{"list"}, args...)...).Output()
	require.NoError(t, err)
	return string(out)
}

// rank places a package in the chain of imports, from the command down.
// The helpers in internal/ stand wherever their own imports put them.
func rank(path string) int {
	dir, ours := strings.CutPrefix(path+"/", module+"/")
	chain := [][]string{{"cmd/", "examples/"}, {"factory/job/"}, {"factory/"}, {"."}, {"internal/engine/"}, {"retry/", "persistence/", "components/"}}
	switch {
	case ours && dir == "":
		dir = "."
	case ours && dir == "components/":
		return len(chain)
	}
	return slices.IndexFunc(chain, func(prefixes []string) bool {
		return ours && slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(dir, prefix) })
	})
}

func TestImportsPointOneWay(t *testing.T) {
	for line := range strings.Lines(goList(t, "-f", `{{.ImportPath}} {{join .Deps " "}}`, "./...")) {
		paths := strings.Fields(line)
		for _, dep := range paths[1:] {
			if rank(dep) >= 0 {
				assert.LessOrEqual(t, rank(paths[0]), rank(dep), "%s depends on %s", paths[0], dep)
			}
		}
	}
}

func TestAProgramLinksOnlyWhatItImports(t *testing.T) {
	deps := goList(t, "-deps", "./examples/books")
	require.Contains(t, deps, module+"/persistence")
	for _, heavy := range []string{"sqlite", "chromedp", "nats", "pgx", "excelize", "parquet", "prometheus", "cobra", "trafilatura", "markdown"} {
		assert.NotContains(t, deps, heavy)
	}
}
