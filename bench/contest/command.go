package contest

import (
	"path/filepath"
	"strconv"

	"github.com/trawl/trawl/bench/spec"
)

// TrawlCommand returns the arguments with which the trawl in bin does the job.
func TrawlCommand(bin string, job *spec.Job) []string {
	args := []string{filepath.Join(bin, "trawl"), "scrape", "-o", spec.OutputFile, "-f", "url"}
	if job.Crawl {
		args[1] = "crawl"
	}
	if !job.Polite {
		args = append(args, "--delay", "0", "--per-host", strconv.Itoa(spec.Parallel))
	}
	pick := func(s spec.Selector, attr string) string {
		switch {
		case job.XPath && attr != "":
			return s.XPath + "/@" + attr
		case job.XPath:
			return s.XPath
		case attr != "":
			return s.CSS + "::attr(" + attr + ")"
		}
		return s.CSS
	}
	for _, f := range job.Fields {
		if f == spec.Title {
			args = append(args, "-f", "title")
		} else {
			args = append(args, "-f", f.Name+":"+f.Type+"="+pick(f.Selector, f.Attr))
		}
	}
	if job.Extra != "" {
		args = append(args, "-f", job.Extra)
	}
	if job.Each.CSS != "" {
		args = append(args, "--each", pick(job.Each, ""))
	}
	if job.Follow.CSS != "" {
		args = append(args, "--follow", pick(job.Follow, ""))
	}
	return append(args, job.Seeds...)
}
