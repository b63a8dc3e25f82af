package sender

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"path"
	"strings"

	"github.com/trawl/trawl/components/crawl"
)

// A rawBody is a body as it arrives. It keeps the connection's own error, which
// a decompressor would blur with its own.
type rawBody struct {
	body   io.Reader
	onRead func() // if not nil, called as bytes come
	err    error
}

func (r *rawBody) Read(p []byte) (int, error) {
	if r.err != nil {
		return 0, r.err
	}
	n, err := r.body.Read(p)
	r.err = err
	if r.onRead != nil {
		r.onRead()
	}
	return n, err
}

// readBody returns in's decoded body, in a slice of its own. It may wait for
// memory, for as long as ctx allows.
func readBody(ctx context.Context, in *http.Response, limit int64) ([]byte, error) {
	var r io.Reader = in.Body
	size := in.ContentLength
	var body *decodedBody
	if in.Header["Content-Encoding"] != nil || size <= 0 {
		body = &decodedBody{in: in, raw: rawBody{body: in.Body}, limit: limit}
		defer body.chain.release()
		r, size = body, -1
	}
	if size > limit {
		return nil, tooLarge(limit)
	}
	data, err := crawl.ReadBody(ctx, r, size)
	if err == nil && body != nil && body.endedEarly && !isPlainlyWhole(data) {
		return nil, bodyError(errEndedEarly)
	}
	return data, bodyError(err)
}

var errEndedEarly = fmt.Errorf("the compressed data ends early: %w", io.ErrUnexpectedEOF)

// isPlainlyWhole reports whether a document shows by its own end that none of it is missing.
func isPlainlyWhole(document []byte) bool {
	document = bytes.TrimSpace(document)
	end := strings.ToLower(string(document[max(len(document)-200, 0):]))
	for _, root := range []string{"html", "body", "urlset", "sitemapindex", "rss", "feed"} {
		if strings.Contains(end, "</"+root+">") {
			return true
		}
	}
	return (strings.HasSuffix(end, "}") || strings.HasSuffix(end, "]")) && json.Valid(document)
}

// copyBody writes in's decoded body to dst, and calls onRead as bytes come.
func copyBody(dst io.Writer, in *http.Response, url string, onRead func()) error {
	keepGzipFile(in, url)
	body := &decodedBody{in: in, raw: rawBody{body: in.Body, onRead: onRead}, limit: 1 << 62}
	defer body.chain.release()
	_, err := io.Copy(dst, body)
	if err == nil && body.endedEarly {
		err = errEndedEarly
	}
	return bodyError(err)
}

func bodyError(err error) error {
	if _, refused := errors.AsType[*crawl.Refusal](err); err == nil || refused {
		return err
	}
	return fmt.Errorf("read body: %w", err)
}

// A decodedBody reads a body with its content codings undone, up to a limit.
type decodedBody struct {
	in      *http.Response
	raw     rawBody
	chain   decoders
	decoded io.Reader // nil until the first Read

	size, limit int64
	endedEarly  bool // the message was whole, but not the compressed data in it
	err         error
}

func (b *decodedBody) Read(p []byte) (n int, err error) {
	if b.err != nil {
		return 0, b.err
	}
	if b.decoded == nil {
		b.decoded, err = b.chain.open(&b.raw, b.in.Header["Content-Encoding"])
	}
	if err == nil {
		n, err = b.decoded.Read(p)
	}
	b.size += int64(n)
	if b.size > b.limit {
		b.err = tooLarge(b.limit)
	} else if err != nil {
		b.err = b.end(err)
	}
	return n, b.err
}

// end judges the error that ended the decoded body. It returns io.EOF if the message is whole.
func (b *decodedBody) end(err error) error {
	if in := b.in; len(b.chain) > 0 && (errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)) {
		// What follows the compressed data decides if the message was whole.
		_, _ = io.CopyN(io.Discard, &b.raw, 64<<10)
		if b.size > 0 {
			b.endedEarly, err = errors.Is(err, io.ErrUnexpectedEOF), io.EOF
		}
		in.Header.Del("Content-Encoding")
		in.Header.Del("Content-Length")
	}
	if b.raw.err != nil && !errors.Is(b.raw.err, io.EOF) {
		return b.raw.err
	}
	return err
}

func tooLarge(limit int64) error {
	return &crawl.Refusal{
		Reason: "body limit",
		Err:    fmt.Errorf("the body is over the limit of %d bytes; raise sender.Options.MaxBody", limit),
	}
}

// keepGzipFile has a file that is named as gzip stay so, though its server calls
// that a content coding. One that the server has packed a second time is unpacked once.
func keepGzipFile(in *http.Response, url string) {
	name, _, _ := strings.Cut(url, "?")
	if _, params, err := mime.ParseMediaType(in.Header.Get("Content-Disposition")); err == nil {
		name = cmp.Or(params["filename"], name)
	}
	ext := strings.ToLower(path.Ext(name))
	if ext != ".gz" && ext != ".tgz" || !strings.HasSuffix(strings.ToLower(in.Header.Get("Content-Encoding")), "gzip") {
		return
	}
	buffered := bufio.NewReader(in.Body)
	in.Body = io.NopCloser(buffered) // the caller has the real one to close
	start, _ := buffered.Peek(1024)  // an error comes again with the next read
	var inner [2]byte
	if r, err := gzip.NewReader(bytes.NewReader(start)); err == nil {
		_, _ = io.ReadFull(r, inner[:])
	}
	if string(inner[:]) != "\x1f\x8b" {
		in.Header.Del("Content-Encoding")
	}
}
