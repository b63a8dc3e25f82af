package archive

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/disk"
	"github.com/trawl/trawl/internal/web/secret"
	"github.com/trawl/trawl/internal/web/weburl"
)

// A Recorder is the sender that [Record] returns.
type Recorder struct {
	inner components.HTTPSender
	file  *appender
}

// Record adds each of inner's exchanges to the archive at path, whose name ends
// in .warc.gz or .warc. An exchange is in the file before Send returns it, so a
// crawl that is killed and resumed leaves no page out.
//
// It keeps responses as the parser gets them: decompressed and, if inner
// renders, rendered. It keeps no cookies or credentials. It goes around a
// session, so that the login is not kept, and within a retry policy.
func Record(inner components.HTTPSender, path string) *Recorder {
	return &Recorder{inner: inner, file: &appender{path: path, compress: strings.EqualFold(filepath.Ext(path), ".gz")}}
}

// Unwrap returns the inner sender.
func (r *Recorder) Unwrap() components.HTTPSender { return r.inner }

// Check reports a missing sender or an unusable path.
func (r *Recorder) Check() error {
	path := r.file.path
	if components.IsNil(r.inner) {
		return errors.New("archive.Record: the sender is nil")
	}
	if !hasArchiveName(path) {
		return fmt.Errorf("archive %q: end its name in .warc.gz or .warc", weburl.Redact(path))
	}
	if strings.Contains(path, "://") {
		return errors.New("an archive is written to a file, not to a URL")
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("archive %s is not a regular file", path)
	}
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return fmt.Errorf("archive %s: the folder %s does not exist; make it first", path, filepath.Dir(path))
	}
	return nil
}

// Open creates the archive, or reads the one that is there and removes the half
// record that a killed process may have left. A damaged one is left as it is.
func (r *Recorder) Open(context.Context) error {
	if err := r.Check(); err != nil {
		return err
	}
	return r.file.write(func(io.Writer) error { return nil }) // writing nothing opens it
}

// Close makes the archive durable.
func (r *Recorder) Close() error { return r.file.close() }

// Send implements [components.HTTPSender]. A conditional request gets the whole
// page, since the archive could not replay a 304. If the archive cannot be
// written, the crawl stops.
func (r *Recorder) Send(ctx context.Context, req *components.Request) (*components.Response, error) {
	q, err := queryOf(req)
	if err != nil {
		return nil, err
	}
	ask := req.Clone()
	ask.Header.Del("If-None-Match")
	ask.Header.Del("If-Modified-Since")
	var download spool
	defer download.remove()
	resp, err := r.inner.Send(download.tee(ctx), ask)
	if err != nil {
		return nil, err
	}
	body := io.NewSectionReader(bytes.NewReader(resp.Body), 0, int64(len(resp.Body)))
	if download.file != nil && resp.StatusCode/100 == 2 && len(resp.Body) == 0 {
		body = io.NewSectionReader(download.file, 0, download.size)
	}
	sent, answer := r.requestEntry(q, req), responseEntry(req, resp, body)
	for _, e := range []entry{sent, answer} {
		e.header.Set("WARC-Target-URI", strings.ReplaceAll(q.target(), " ", "%20"))
		e.header.Set("WARC-Date", date(cmp.Or(resp.FetchedAt, time.Now())))
	}
	answer.header.Set("WARC-Concurrent-To", sent.header.Get("WARC-Record-ID"))
	if renderer, ok := components.Find[components.Renderer](r.inner); ok && renderer.Renders() {
		answer.header.Set(renderedField, "true")
	}
	switch {
	case crawl.SinkFrom(ctx) != nil:
		answer.header.Set(roleField, downloadRole)
	case isSeed(req) && !q.isRobots():
		answer.header.Set(roleField, seedRole)
	}
	if err := r.file.append(sent, answer); err != nil {
		crawl.Stop(ctx, err)
		return nil, crawl.Fail("archive", err)
	}
	return resp, nil
}

func isSeed(req *components.Request) bool {
	return req.Depth == 0 && req.Referer == "" && req.RedirectedFrom == ""
}

// requestEntry keeps only headers that are known to hold no credential.
func (r *Recorder) requestEntry(q query, req *components.Request) entry {
	header := http.Header{"Host": {q.url.Wire().Host}}
	if named, ok := components.Find[components.UserAgentSender](r.inner); ok {
		header.Set("User-Agent", named.UserAgent())
	}
	for _, name := range []string{"Accept", "Accept-Language", "Content-Type", "Range", "User-Agent"} {
		if values := req.Header[name]; values != nil {
			header[name] = values
		}
	}
	if q.body != "" {
		header.Set("Content-Length", strconv.Itoa(len(q.body)))
	}
	body := io.NewSectionReader(strings.NewReader(q.body), 0, int64(len(q.body)))
	return messageEntry("request", fmt.Sprintf("%s %s HTTP/1.1", q.method, q.url.RequestURI()), header, body)
}

func responseEntry(req *components.Request, resp *components.Response, body *io.SectionReader) entry {
	header := http.Header{}
	for name, values := range secret.Storable(resp.Header) {
		for _, value := range values {
			header.Add(name, secret.Redact(value))
		}
	}
	header.Del("Transfer-Encoding")
	header.Set("Content-Length", strconv.FormatInt(body.Size(), 10))
	e := messageEntry("response", fmt.Sprintf("HTTP/1.1 %d %s", resp.StatusCode, http.StatusText(resp.StatusCode)), header, body)
	if resp.StatusCode/100 == 2 && body.Size() == 0 && !req.Expect.Admits(header.Get("Content-Type")) {
		e.header.Set("WARC-Truncated", "unspecified") // the body was not wanted, so it was not fetched
	}
	return e
}

func messageEntry(kind, firstLine string, header http.Header, body *io.SectionReader) entry {
	var head strings.Builder
	head.WriteString(firstLine + "\r\n")
	_ = header.Write(&head) // a Builder cannot fail
	head.WriteString("\r\n")
	return entry{header: newHeader(kind, "application/http;msgtype="+kind), head: head.String(), body: body}
}

// A spool holds a copy of a download, since a record must state its length first.
type spool struct {
	file *disk.Temp
	size int64
}

func (s *spool) tee(ctx context.Context) context.Context {
	return crawl.TeeSink(ctx, func(*components.Response) (_ io.Writer, err error) {
		s.remove()
		if s.file, err = disk.NewTemp("archive"); err != nil {
			return nil, crawl.Fail("archive", err)
		}
		return s, nil
	})
}

func (s *spool) Write(p []byte) (int, error) {
	n, err := s.file.Write(p)
	s.size += int64(n)
	return n, err
}

func (s *spool) remove() {
	s.file.Remove()
	*s = spool{}
}
