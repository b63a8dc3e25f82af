package sender

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"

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

// scratch holds buffers for bodies of unknown size. What leaves is a copy.
var scratch = sync.Pool{New: func() any { return new(bytes.Buffer) }}

const (
	maxScratch = 4 << 20
	// A Content-Length beyond this is not taken on trust.
	maxUpFront = 64 << 20
)

// readBody returns in's decoded body, in a slice of its own.
func readBody(in *http.Response, limit int64) ([]byte, error) {
	if in.Header["Content-Encoding"] == nil && in.ContentLength > 0 {
		if in.ContentLength > limit {
			return nil, tooLarge(limit)
		}
		if in.ContentLength <= maxUpFront {
			return readExactly(in.Body, in.ContentLength)
		}
	}
	buf := scratch.Get().(*bytes.Buffer)
	defer func() {
		buf.Reset()
		if buf.Cap() <= maxScratch {
			scratch.Put(buf)
		}
	}()
	if err := copyBody(buf, in, limit, nil); err != nil {
		return nil, err
	}
	if buf.Cap() > maxScratch {
		return buf.Bytes(), nil // it does not go back to the pool
	}
	return bytes.Clone(buf.Bytes()), nil
}

func readExactly(r io.Reader, size int64) ([]byte, error) {
	// Asking for a byte more reads up to the end, which frees the connection.
	body := make([]byte, size+1)
	for n := 0; n < len(body); {
		m, err := r.Read(body[n:])
		n += m
		switch {
		case err == io.EOF && int64(n) == size:
			return body[:n:n], nil
		case err == io.EOF && int64(n) < size:
			return nil, fmt.Errorf("read body: %w", io.ErrUnexpectedEOF)
		case err != nil && err != io.EOF:
			return nil, fmt.Errorf("read body: %w", err)
		}
	}
	return nil, errors.New("the body is longer than its Content-Length")
}

// copyBody writes in's decoded body to dst.
func copyBody(dst io.Writer, in *http.Response, limit int64, onRead func()) error {
	raw := &rawBody{body: in.Body, onRead: onRead}
	var chain decoders
	defer chain.release()
	r, err := chain.open(raw, in.Header["Content-Encoding"])
	var n int64
	if err == nil {
		n, err = io.Copy(dst, io.LimitReader(r, limit+1))
	}
	if n > limit {
		return tooLarge(limit)
	}
	if len(chain) > 0 && (err == nil || isBadEnding(err)) {
		// What follows the compressed data decides if the message was whole.
		_, _ = io.CopyN(io.Discard, raw, 64<<10)
		// When only the closing of the connection ends a body, nothing says so.
		framed := in.ContentLength >= 0 || len(in.TransferEncoding) > 0 || in.ProtoMajor != 1
		if n > 0 && (framed || !errors.Is(err, io.ErrUnexpectedEOF)) {
			err = nil
		}
		in.Header.Del("Content-Encoding")
		in.Header.Del("Content-Length")
	}
	if raw.err != nil && !errors.Is(raw.err, io.EOF) {
		err = raw.err
	}
	if err != nil {
		return fmt.Errorf("read body: %w", err)
	}
	return nil
}

func tooLarge(limit int64) error {
	return &crawl.Refusal{
		Reason: "body limit",
		Err:    fmt.Errorf("the body is over the limit of %d bytes; raise sender.Options.MaxBody", limit),
	}
}
