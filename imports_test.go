package trawl_test

import (
	"os/exec"
	"path"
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

// imports returns, for each of our packages, those of ours that it lists under
// field: Imports or Deps. Paths are relative to the module, whose root is ".".
func imports(t *testing.T, field string) map[string][]string {
	all := map[string][]string{}
	for line := range strings.Lines(goList(t, "-f", `{{.ImportPath}} {{join .`+field+` " "}}`, "./...")) {
		var ours []string
		for _, full := range strings.Fields(line) {
			if rest, ok := strings.CutPrefix(full, module); ok {
				ours = append(ours, path.Clean("."+rest))
			}
		}
		all[ours[0]] = ours[1:]
	}
	return all
}

func within(pkg string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(pkg+"/", folder+"/") })
}

// rank places a package in the chain of imports, from the command down, or
// returns -1 for the helpers in internal/, which stand where their imports put them.
func rank(pkg string) int {
	switch {
	case within(pkg, "cmd", "examples"):
		return 0
	case within(pkg, "factory/job"):
		return 1
	case within(pkg, "factory"):
		return 2
	case pkg == "internal/engine":
		return 3
	case pkg == ".":
		return 4
	case pkg == "components":
		return 7
	case pkg == "components/crawl":
		return 6
	case within(pkg, "components/store"): // they are parts of the engine
		return -1
	case within(pkg, "retry", "persistence", "components"):
		return 5
	}
	return -1
}

func TestImportsPointOneWay(t *testing.T) {
	for pkg, deps := range imports(t, "Deps") {
		for _, dep := range deps {
			if rank(dep) >= 0 {
				assert.LessOrEqual(t, rank(pkg), rank(dep), "%s depends on %s", pkg, dep)
			}
		}
	}
}

func TestComponentsReachTheCrawlOnlyThroughPackageCrawl(t *testing.T) {
	checked := 0
	for pkg, deps := range imports(t, "Deps") {
		if rank(pkg) >= 5 {
			checked++
			for _, dep := range deps {
				assert.False(t, within(dep, "internal/engine"), "%s depends on %s", pkg, dep)
			}
		}
	}
	assert.Greater(t, checked, 10)
}

func TestTheCommandHasNoPrivateHook(t *testing.T) {
	for pkg, imported := range imports(t, "Imports") {
		for _, dep := range imported {
			if within(pkg, "cmd", "examples", "factory/job", "factory/metrics") {
				assert.False(t, within(dep, "internal/engine"), "%s imports %s", pkg, dep)
			}
		}
	}
}

func TestTheEnginesPartsDoNotKnowEachOther(t *testing.T) {
	parts := []string{"internal/engine/scheduler", "internal/engine/pipeline", "internal/engine/committer"}
	deps := imports(t, "Deps")
	for _, part := range parts {
		require.Contains(t, deps, part)
		for _, dep := range deps[part] {
			assert.NotContains(t, parts, dep, "%s depends on %s", part, dep)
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
