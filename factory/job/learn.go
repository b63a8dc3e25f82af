package job

import (
	"context"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/auto"
)

// Auto is the Each that finds each page's main list, as [auto.Parser] does, and
// the Follow that finds the next page.
const Auto Selector = "auto"

// Learn replaces the job's Reading with one that gives the examples on a page,
// as [auto.Learn] finds it. A list that has a next page is followed.
func (j *Job) Learn(ctx context.Context, resp *components.Response, examples []auto.Example) error {
	layout, err := auto.Learn(resp, examples)
	if err != nil {
		return err
	}
	j.Reading = Reading{Each: Selector(layout.Each)}
	for _, f := range layout.Fields {
		j.Fields = append(j.Fields, fieldOf(f))
	}
	if j.Each != "" {
		j.Follow = Auto
		if parsed, _ := j.items(j.Reading).Parse(ctx, resp); len(parsed.Follow) == 0 {
			j.Follow = ""
		}
	}
	return nil
}
