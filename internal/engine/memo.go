package engine

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"net/http"
	"time"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/record/wire"
)

// stamp sums up what a page's items depend on, apart from the page itself.
func (v *visit) stamp() []byte {
	req := &v.task.Request
	data := wire.Text(wire.Text(make([]byte, 0, 128), v.task.Site), req.Payload)
	if len(req.Vars) > 0 {
		data = fmt.Appendf(data, "%q", req.Vars)
	}
	sum := sha256.Sum256(data)
	return sum[:8]
}

// validators returns the headers that ask whether the page has changed since
// its memo was made. A memo that does not apply is dropped.
func (v *visit) validators(attemptsSpent int) http.Header {
	memo := v.task.Memo
	if memo == nil || !v.Memos || attemptsSpent > 0 || !bytes.HasPrefix(memo.Yield, v.stamp()) {
		v.task.Memo = nil
		return nil
	}
	header := http.Header{}
	if memo.ETag != "" {
		header.Set("If-None-Match", memo.ETag)
	}
	if memo.LastModified != "" {
		header.Set("If-Modified-Since", memo.LastModified)
	}
	return header
}

// remember leaves a memo of a faultless page, if its server can tell whether it changes.
func (v *visit) remember(resp *components.Response, follow []*components.Request) {
	if !v.Memos || v.sideFetched || len(v.page.Faults) > 0 || resp.StatusCode != http.StatusOK || v.task.Request.Method != http.MethodGet {
		return
	}
	memo := &store.Memo{ETag: resp.Header.Get("Etag"), LastModified: resp.Header.Get("Last-Modified")}
	// Within the second that it was served in, a page can change and keep its time.
	modified, served := httpTime(memo.LastModified), httpTime(resp.Header.Get("Date"))
	if modified.IsZero() || !served.IsZero() && !served.After(modified) {
		memo.LastModified = ""
	}
	if memo.ETag != "" || memo.LastModified != "" {
		memo.Yield = store.AppendYield(v.stamp(), v.page.Items, follow)
		v.page.Memo = memo
	}
}

// httpTime returns the zero time for a header that holds none.
func httpTime(header string) (t time.Time) {
	if header != "" {
		t, _ = http.ParseTime(header)
	}
	return t
}

// reuse takes an unchanged page's items and links from its memo.
func (v *visit) reuse() error {
	v.stage = store.StageParse
	items, follow, err := store.DecodeYield(v.task.Memo.Yield[len(v.stamp()):])
	if err != nil {
		return err
	}
	for i, saved := range items {
		if items[i], err = v.Decode(saved.Data); err != nil {
			return err
		}
		items[i].Keys = saved.Keys
	}
	v.follow(follow)
	v.page.Outcome, v.page.Items, v.page.Reused, v.page.Memo = store.Done, items, true, v.task.Memo
	return nil
}
