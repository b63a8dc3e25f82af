// Package lazy puts off work that would otherwise slow the start of every program.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp returns a function that compiles a pattern at its first call, and panics if it is malformed.
func Regexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
