// Package contest builds the programs that the benchmarks compare, runs them on
// a job, and says what each took.
package contest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"

	"github.com/trawl/trawl/bench/spec"
)

// Build compiles the command trawl, the program measure and the given packages
// into bin. The working directory must be the benchmarks' module.
func Build(bin string, packages ...string) error { return BuildFrom("..", bin, packages...) }

// BuildFrom is [Build] for the sources in a checkout of trawl.
func BuildFrom(checkout, bin string, packages ...string) error {
	for _, args := range [][]string{
		{"build", "-C", checkout, "-o", bin, "./cmd/trawl"},
		append([]string{"build", "-C", filepath.Join(checkout, "bench"), "-o", bin, "./measure"}, packages...),
	} {
		if out, err := exec.Command("go", args...).CombinedOutput(); err != nil {
			return fmt.Errorf("build the contestants, from the bench directory: %w\n%s", err, out)
		}
	}
	return nil
}

// A Cost is what one run took: seconds, seconds and megabytes.
type Cost struct{ Wall, CPU, Peak float64 }

// Run has a command do the job once, and returns the rows. It runs in a new
// directory within bin, so that nothing is left to reuse, and with env added to
// its environment.
func Run(bin string, job *spec.Job, command []string, env ...string) (took Cost, rows []string, err error) {
	dir, err := os.MkdirTemp(bin, "run")
	if err != nil {
		return took, nil, err
	}
	defer os.RemoveAll(dir)
	data, _ := json.Marshal(job) // only strings and booleans
	if err := os.WriteFile(filepath.Join(dir, spec.JobFile), data, 0o600); err != nil {
		return took, nil, err
	}
	var said bytes.Buffer
	cmd := exec.Command(filepath.Join(bin, "measure"), command...)
	cmd.Dir, cmd.Stderr = dir, &said
	cmd.Env = slices.Concat(os.Environ(), env, []string{"no_proxy=*", "NO_PROXY=*"})
	out, err := cmd.Output()
	const somePagesFailed = 3 // as those of dead hosts must
	if err != nil && (!job.Polite || cmd.ProcessState.ExitCode() != somePagesFailed) {
		return took, nil, fmt.Errorf("%w\n%s", err, &said)
	}
	if _, err := fmt.Sscan(string(out), &took.Wall, &took.CPU, &took.Peak); err != nil {
		return took, nil, err
	}
	rows, err = readRows(filepath.Join(dir, spec.OutputFile), 1+len(job.Fields))
	return took, rows, err
}

// Median returns the median of each part of the costs.
func Median(runs []Cost) Cost {
	of := func(part func(Cost) float64) float64 {
		var all []float64
		for _, run := range runs {
			all = append(all, part(run))
		}
		slices.Sort(all)
		return (all[len(all)/2] + all[(len(all)-1)/2]) / 2
	}
	return Cost{
		Wall: of(func(c Cost) float64 { return c.Wall }),
		CPU:  of(func(c Cost) float64 { return c.CPU }),
		Peak: of(func(c Cost) float64 { return c.Peak }),
	}
}

// Hardware describes the machine.
func Hardware() string {
	text := fmt.Sprintf("%s, %s/%s, %d cores", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	info, _ := os.ReadFile("/proc/cpuinfo") // elsewhere the model goes unnamed
	if model := regexp.MustCompile(`model name\s*: (.+)`).FindSubmatch(info); model != nil {
		text += " of " + string(model[1])
	}
	return text
}
