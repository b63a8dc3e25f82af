package golden

import (
	"fmt"
	"strings"
	"unicode"
)

const (
	around   = 3   // unchanged lines shown beside a change
	maxShown = 200 // lines of a diff
	reach    = 400 // how many lines apart the two sides may fall in step again
)

// diff shows how the lines of got differ from those of want.
func diff(want, got []string) string {
	var out []string
	show := func(mark string, lines []string) {
		for _, line := range lines {
			out = append(out, mark+strings.Map(printable, line))
		}
	}
	for line := 1; len(out) <= maxShown; {
		same := common(want, got, len(want))
		shown := 0
		if len(out) > 0 {
			shown = min(same, around)
			show("  ", want[:shown])
		}
		if same == len(want) && same == len(got) {
			return strings.Join(out, "\n")
		}
		from := max(shown, same-around)
		if from > shown || len(out) == 0 {
			out = append(out, fmt.Sprintf("@ line %d", line+from))
		}
		show("  ", want[from:same])
		gone, added := realign(want[same:], got[same:])
		show("- ", want[same:same+gone])
		show("+ ", got[same:same+added])
		want, got, line = want[same+gone:], got[same+added:], line+same+gone
	}
	return strings.Join(out[:maxShown], "\n") + "\n… and more"
}

// realign returns the fewest lines to skip on each side for them to agree
// again, on more lines than the "}," and "{" between any two items.
func realign(want, got []string) (gone, added int) {
	const agree = 3
	for total := 1; total <= reach; total++ {
		for gone := max(0, total-len(got)); gone <= min(total, len(want)); gone++ {
			a, b := want[gone:], got[total-gone:]
			if n := common(a, b, agree); n == agree || n == len(a) && n == len(b) {
				return gone, total - gone
			}
		}
	}
	return min(len(want), maxShown/2), min(len(got), maxShown/2)
}

// common counts the leading lines that a and b share, up to most.
func common(a, b []string, most int) (n int) {
	for n < min(len(a), len(b), most) && a[n] == b[n] {
		n++
	}
	return n
}

// printable keeps scraped text from driving a terminal.
func printable(r rune) rune {
	if unicode.IsControl(r) {
		return unicode.ReplacementChar
	}
	return r
}
