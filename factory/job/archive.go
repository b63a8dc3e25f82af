package job

import (
	"fmt"
	"slices"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/archive"
)

// ReadsArchive reports whether the input is a web archive. Every page then comes
// from it, and the job makes no request.
func (s *Sources) ReadsArchive() bool { return archive.IsArchive(string(s.Input)) }

// withReplayer returns a job whose seeds and sender share one reading of its archive.
func (j *Job) withReplayer() *Job {
	if !j.ReadsArchive() {
		return j
	}
	shared := *j
	shared.replay = j.replayer()
	return &shared
}

func (j *Job) replayer() *archive.Replayer {
	if j.replay != nil {
		return j.replay
	}
	return archive.Replay(string(j.Input), &archive.ReplayOptions{MaxBody: int64(orNone(j.MaxBody)), Charset: j.Charset})
}

// archivedSeeds returns where a job with no URLs starts in its archive. One that
// picks its links reaches the other pages by them, and must not read those as seeds too.
func (j *Job) archivedSeeds() components.Seeds {
	picksLinks := slices.ContainsFunc(j.allRoutes(), func(r Route) bool {
		return r.Follow != "" || r.Page != "" || r.Detail != "" || len(r.Links) > 0 || len(r.Children) > 0
	})
	if picksLinks {
		return j.replayer().Starts()
	}
	return j.replayer().Pages()
}

// checkRenderedArchive refuses a job that needs its pages rendered, if its archive
// has them only as the server sent them.
func (j *Job) checkRenderedArchive() error {
	if !j.Renders() || !j.ReadsArchive() {
		return nil
	}
	if r := j.replayer(); r.Check() != nil || r.Renders() { // the sender reports damage
		return nil
	}
	return fmt.Errorf("archive %s was made without a browser, and its pages cannot be rendered afterwards; "+
		"make it again with Job.Render, or read it with nothing that needs a browser", j.Input)
}

// writtenArchive returns the archive that the job adds to, or "".
func (j *Job) writtenArchive() Path {
	if j.ReadsArchive() {
		return ""
	}
	return j.Archive
}
