// Colly does a job with Colly: asynchronously, or with the argument "queue"
// through its queue package. It leaves out the job's extra field.
package main

import (
	"os"
	"slices"

	"github.com/trawl/trawl/bench/collyjob"
	"github.com/trawl/trawl/bench/spec"
)

func main() {
	job := spec.Load()
	job.Extra = ""
	collyjob.Run(job, collyjob.Options{Queue: slices.Contains(os.Args, "queue")})
}
