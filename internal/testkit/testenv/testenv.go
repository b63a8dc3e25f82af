// Package testenv finds what the tests need from outside the repository.
package testenv

import (
	"os"
	"path/filepath"
	"testing"
)

// Data returns a path within the public test sets that TRAWL_TESTDATA names,
// and skips the test if it is not set.
func Data(t testing.TB, elem ...string) string {
	t.Helper()
	root := os.Getenv("TRAWL_TESTDATA")
	if root == "" {
		t.Skip("TRAWL_TESTDATA does not name the public test sets")
	}
	return filepath.Join(append([]string{root}, elem...)...)
}

// Missing ends a test that needs a program which is not installed: it skips,
// except in CI, where it fails.
func Missing(t testing.TB, program string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("%s is not installed", program)
	}
	t.Skipf("%s is not installed", program)
}
