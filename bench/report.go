package main

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"runtime"
	"slices"
)

// A result is a contestant's runs of one work.
type result struct {
	contestant
	runs  []cost
	spent float64 // seconds
}

func (r *result) median() cost {
	of := func(part func(cost) float64) float64 {
		var all []float64
		for _, run := range r.runs {
			all = append(all, part(run))
		}
		slices.Sort(all)
		return (all[len(all)/2] + all[(len(all)-1)/2]) / 2
	}
	return cost{
		wall: of(func(c cost) float64 { return c.wall }),
		cpu:  of(func(c cost) float64 { return c.cpu }),
		peak: of(func(c cost) float64 { return c.peak }),
	}
}

func printHead(out io.Writer) {
	fmt.Fprintf(out, "%s\n\n", hardware())
	fmt.Fprintln(out, "| Work | Contestant | Runs | Wall, s | CPU, s | Peak, MB | Against Colly async | Against Colly queue |")
	fmt.Fprintln(out, "|---|---|--:|--:|--:|--:|--:|--:|")
}

// printWork compares each contestant's speed with Colly's, or with what the limits allow.
func printWork(out io.Writer, w *work, items int, results []*result) {
	against := func(peer string, wall float64) string {
		if i := slices.IndexFunc(results, func(r *result) bool { return r.name == peer }); i >= 0 {
			return fmt.Sprintf("%.2f×", results[i].median().wall/wall)
		}
		return ""
	}
	label := fmt.Sprintf("**%s**, %d items", w.name, items)
	for _, r := range results {
		m, name := r.median(), r.name
		if w.least > 0 {
			name += fmt.Sprintf(", at %.1f%% of what the limits allow", 100*w.least.Seconds()/m.wall)
		}
		fmt.Fprintf(out, "| %s | %s | %d | %.3f | %.2f | %.0f | %s | %s |\n",
			label, name, len(r.runs), m.wall, m.cpu, m.peak, against("colly-async", m.wall), against("colly-queue", m.wall))
		label = ""
	}
}

func hardware() string {
	text := fmt.Sprintf("%s, %s/%s, %d cores", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	info, _ := os.ReadFile("/proc/cpuinfo") // elsewhere the model goes unnamed
	if model := regexp.MustCompile(`model name\s*: (.+)`).FindSubmatch(info); model != nil {
		text += " of " + string(model[1])
	}
	return text
}
