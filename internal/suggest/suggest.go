// Package suggest finds what a mistyped name was meant to be.
package suggest

import "strings"

// Closest returns the name that is nearest to typed, or "" if none is near.
func Closest(typed string, names []string) string {
	typed = strings.ToLower(typed)
	best, bound := "", max(3, len(typed)/3+1)
	for _, name := range names {
		d := distance(typed, strings.ToLower(name))
		if len(typed) > 2 && len(name) > 2 && (strings.HasPrefix(name, typed) || strings.HasPrefix(typed, name)) {
			d = min(d, 2)
		}
		if d < bound {
			best, bound = name, d
		}
	}
	return best
}

// distance counts the insertions, deletions and substitutions between a and b.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
