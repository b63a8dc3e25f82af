// Package naming deals with names: it finds what a mistyped one was meant to
// be, and makes file names and column names of scraped text.
package naming

import "strings"

// Closest returns the name that is within a slip or two of typed, or "".
func Closest(typed string, names []string) string {
	typed = strings.ToLower(typed[:min(len(typed), 100)])
	best, least := "", min(len(typed)/3, 2)+1
	for _, name := range names {
		if d := distance(typed, strings.ToLower(name)); d < least {
			best, least = name, d
		}
	}
	return best
}

// distance counts the edits between two names, a swap of neighbours as one.
func distance(a, b string) int {
	d := make([][]int, len(a)+1)
	for i := range d {
		d[i] = make([]int, len(b)+1)
		for j := range d[i] {
			switch {
			case i == 0 || j == 0:
				d[i][j] = i + j
			case a[i-1] == b[j-1]:
				d[i][j] = d[i-1][j-1]
			case i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1]:
				d[i][j] = 1 + min(d[i-2][j-2], d[i-1][j], d[i][j-1])
			default:
				d[i][j] = 1 + min(d[i-1][j-1], d[i-1][j], d[i][j-1])
			}
		}
	}
	return d[len(a)][len(b)]
}
