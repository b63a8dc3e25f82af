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
	fmt.Fprintln(out, "| Work | Contestant | Runs | Wall, s | CPU, s | Peak, MB | Against Colly async | Against Colly queue |")
	fmt.Fprintln(out, "|---|---|--:|--:|--:|--:|--:|--:|")
}

// printWork compares each contestant's speed with Colly's, or with what the limits allow.
func printWork(out io.Writer, w *work, items int, results []*result) {
	against := func(peer string, wall float64) string {
		if i := slices.IndexFunc(results, func(r *result) bool { return r.name == peer }); i >= 0 {
			return fmt.Sprintf("%.2f×", contest.Median(results[i].runs).Wall/wall)
		}
		return ""
	}
	label := fmt.Sprintf("**%s**, %d items", w.name, items)
	for _, r := range results {
		m, name := contest.Median(r.runs), r.name
		if w.least > 0 {
			name += fmt.Sprintf(", at %.1f%% of what the limits allow", 100*w.least.Seconds()/m.Wall)
		}
		fmt.Fprintf(out, "| %s | %s | %d | %.3f | %.2f | %.0f | %s | %s |\n",
			label, name, len(r.runs), m.Wall, m.CPU, m.Peak, against("colly-async", m.Wall), against("colly-queue", m.Wall))
		label = ""
	}
}
