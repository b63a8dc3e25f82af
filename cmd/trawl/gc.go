package main

import "os"

// ballast counts as live heap but is never touched, so it takes no memory. A
// crawl holds little and allocates much: left alone, the collector would run
// after every few pages. This lets as much more garbage gather in between,
// whereas a higher GOGC would multiply the peak of a job that does hold a lot.
var ballast []byte

// tuneCollector leaves the collector alone if the user has set it.
func tuneCollector() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		ballast = make([]byte, 24<<20)
	}
}
