package pipeline

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"net/http"
	"time"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/engine/suspect"
	"github.com/trawl/trawl/internal/record/wire"
)

// inputs returns a digest of what a page's items depend on, apart from the page itself.
func (v *visit) inputs() []byte {
	req := &v.task.Request
	data := wire.Text(wire.Text(make([]byte, 0, 128), v.task.Site), req.Payload)
	if len(req.Vars) > 0 {
		data = fmt.Appendf(data, "%q", req.Vars)
	}
	sum := sha256.Sum256(data)
	return sum[:8]
}

// validators returns the headers that ask whether the page has changed since
// it was cached. A cached page that does not apply is dropped.
func (v *visit) validators(attemptsMade int) http.Header {
	cached := v.task.Cached
	if cached == nil || !v.pipeline.Config.ReusePages || attemptsMade > 0 || !bytes.HasPrefix(cached.Output, v.inputs()) {
		v.task.Cached = nil
		return nil
	}
	header := http.Header{}
	if cached.ETag != "" {
		header.Set("If-None-Match", cached.ETag)
	}
	if cached.LastModified != "" {
		header.Set("If-Modified-Since", cached.LastModified)
	}
	return header
}

// cache keeps what a faultless page gave, if its server can tell whether it changes.
func (v *visit) cache(resp *components.Response, follow []*components.Request) {
	if !v.pipeline.Config.ReusePages || v.sideFetched || len(v.result.Faults) > 0 || resp.StatusCode != http.StatusOK || v.task.Request.Method != http.MethodGet {
		return
	}
	cached := &store.CachedPage{ETag: resp.Header.Get("Etag"), LastModified: resp.Header.Get("Last-Modified")}
	// Within the second that it was served in, a page can change and keep its time.
	modified, served := httpTime(cached.LastModified), httpTime(resp.Header.Get("Date"))
	if modified.IsZero() || !served.IsZero() && !served.After(modified) {
		cached.LastModified = ""
	}
	if cached.ETag != "" || cached.LastModified != "" {
		cached.Output = store.AppendOutput(v.inputs(), v.result.Items, follow)
		v.result.Cached = cached
	}
}

// httpTime returns the zero time for a header that holds none.
func httpTime(header string) (t time.Time) {
	if header != "" {
		t, _ = http.ParseTime(header)
	}
	return t
}

// reuseCached takes an unchanged page's items and links from the last run.
func (v *visit) reuseCached() error {
	v.stage = store.StageParse
	items, follow, err := store.DecodeOutput(v.task.Cached.Output[len(v.inputs()):])
	if err != nil {
		return err
	}
	for i, saved := range items {
		if items[i], err = v.pipeline.Config.Decode(saved.Data); err != nil {
			return err
		}
		items[i].Keys = saved.Keys
	}
	v.follow(follow)
	v.result.Look = v.pipeline.Inspector.Unchanged(v.task, suspect.Found(len(items), follow))
	v.result.Outcome, v.result.Items, v.result.Reused, v.result.Cached = store.Done, items, true, v.task.Cached
	return nil
}
