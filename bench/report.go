package main

import (
	"fmt"
	"io"
	"slices"

	"github.com/trawl/trawl/bench/contest"
)

// A result is a contestant's runs of one work.
type result struct {
	contestant
	runs  []contest.Cost
	spent float64 // seconds
}

func printHead(out io.Writer) {
	fmt.Fprintf(out, "%s\n\n", contest.Hardware())
	fmt.Fprintln(out, "| Work | Contestant | Runs | Wall, s | CPU, s | Peak, MB | Speed against the faster Colly | Time against the earlier trawl |")
	fmt.Fprintln(out, "|---|---|--:|--:|--:|--:|--:|--:|")
}

// printWork compares each contestant's speed with that of Colly's faster set-up,
// or with what the limits allow.
func printWork(out io.Writer, w *work, items int, results []*result) {
	colly, hasColly := leastWall(results, "colly-async", "colly-queue")
	label := fmt.Sprintf("**%s**, %d items", w.name, items)
	for _, r := range results {
		m, name := contest.Median(r.runs), r.name
		if w.least > 0 {
			name += fmt.Sprintf(", at %.1f%% of what the limits allow", 100*w.least.Seconds()/m.Wall)
		}
		var speed, change string
		if hasColly {
			speed = fmt.Sprintf("%.2f×", colly/m.Wall)
		}
		if before, ok := leastWall(results, earlier+r.name); ok {
			change = fmt.Sprintf("%+.0f%%", 100*(m.Wall/before-1))
		}
		fmt.Fprintf(out, "| %s | %s | %d | %.3f | %.2f | %.0f | %s | %s |\n", label, name, len(r.runs), m.Wall, m.CPU, m.Peak, speed, change)
		label = ""
	}
}

// leastWall returns the time of the fastest of the named contestants, if any took part.
func leastWall(results []*result, names ...string) (seconds float64, ok bool) {
	var walls []float64
	for _, r := range results {
		if slices.Contains(names, r.name) {
			walls = append(walls, contest.Median(r.runs).Wall)
		}
	}
	if walls == nil {
		return 0, false
	}
	return slices.Min(walls), true
}
