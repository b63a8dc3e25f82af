package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/trawl/trawl/factory/job"
)

// writesTo reports whether the name of any of a job's targets has one of the parts.
func writesTo(j *job.Job, parts ...string) bool {
	names := strings.ToLower(fmt.Sprint(j.Targets()))
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(names, part) })
}

func isStdout(target job.Path) bool { return target == "-" || target == "/dev/stdout" }

func sameFile(a, b string) bool {
	x, bad := os.Stat(a)
	y, worse := os.Stat(b)
	return bad == nil && worse == nil && os.SameFile(x, y)
}

// refuseTerminals reports a target that is a terminal under another name than
// standard output's, where nothing would make scraped text harmless.
func refuseTerminals(all ...job.Path) error {
	for _, target := range all {
		info, err := os.Stat(string(target))
		if err == nil && info.Mode()&os.ModeCharDevice != 0 && !isStdout(target) && !sameFile(string(target), os.DevNull) {
			return wrongUsage(fmt.Errorf("%s is a terminal or a device; write to standard output with -o -", target))
		}
	}
	return nil
}
