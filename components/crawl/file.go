package crawl

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"

	"github.com/trawl/trawl/components"
)

// FetchToFile is [Fetch] for a body that may be too large for memory, which it
// leaves in file. A negative limit is none.
//
// The error is for a file that cannot be written, or a context that has ended:
// the caller should stop. What is wrong with this URL alone, a status other
// than 2xx included, is in the result.
func FetchToFile(ctx context.Context, req *components.Request, file *os.File, limit int64) (Fetched, error) {
	w := &fileWriter{file: file, limit: limit}
	resp, err := Fetch(WithSink(ctx, func(*components.Response) (io.Writer, error) { return w, w.reset() }), req)
	switch {
	case err != nil:
	case resp.StatusCode/100 != 2:
		err = fmt.Errorf("status %d %s", resp.StatusCode, http.StatusText(resp.StatusCode))
	case len(resp.Body) > 0: // the sender knows nothing of sinks
		if err = w.reset(); err == nil {
			_, err = w.Write(resp.Body)
		}
	}
	if ctx.Err() != nil {
		return Fetched{}, context.Cause(ctx)
	}
	return Fetched{resp, err}, w.broken
}

// Fetched says how [FetchToFile] went.
type Fetched struct {
	Response *components.Response // the last one, if there was any
	Failure  error                // nil when the file holds the whole body
}

// TooLarge returns the error for a body over its limit.
func TooLarge(limit int64) error {
	size := fmt.Sprint(limit, " bytes")
	if limit%(1<<20) == 0 {
		size = fmt.Sprint(limit>>20, " MiB")
	}
	return &Refusal{Reason: "size limit", Err: fmt.Errorf("larger than the limit of %s; raise MaxSize to allow it", size)}
}

type fileWriter struct {
	file        *os.File
	size, limit int64
	broken      error
}

func (w *fileWriter) reset() error {
	w.size = 0
	return w.check(w.file.Truncate(0))
}

func (w *fileWriter) Write(p []byte) (int, error) {
	if w.limit >= 0 && w.size+int64(len(p)) > w.limit {
		return 0, TooLarge(w.limit)
	}
	n, err := w.file.WriteAt(p, w.size)
	w.size += int64(n)
	return n, w.check(err)
}

// check remembers a fault of the disk, and keeps the sender from retrying it.
func (w *fileWriter) check(err error) error {
	if err == nil {
		return nil
	}
	w.broken = err
	return &Refusal{Reason: "disk", Err: err}
}
