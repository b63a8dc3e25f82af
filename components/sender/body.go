package sender

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"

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
	if in.Header["Content-Encoding"] != nil || size <= 0 {
		body := &decodedBody{in: in, raw: rawBody{body: in.Body}, limit: limit}
		defer body.chain.release()
		r, size = body, -1
	}
	if size > limit {
		return nil, tooLarge(limit)
	}
	data, err := crawl.ReadBody(ctx, r, size)
	return data, bodyError(err)
}

// copyBody writes in's decoded body to dst, and calls onRead as bytes come.
func copyBody(dst io.Writer, in *http.Response, onRead func()) error {
	body := &decodedBody{in: in, raw: rawBody{body: in.Body, onRead: onRead}, limit: 1 << 62}
	defer body.chain.release()
	_, err := io.Copy(dst, body)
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

// end judges the error that ended the decoded body. It returns io.EOF if the body is whole.
func (b *decodedBody) end(err error) error {
	if in := b.in; len(b.chain) > 0 && (errors.Is(err, io.EOF) || isBadEnding(err)) {
		// What follows the compressed data decides if the message was whole.
		_, _ = io.CopyN(io.Discard, &b.raw, 64<<10)
		// When only the closing of the connection ends a body, nothing says so.
		framed := in.ContentLength >= 0 || len(in.TransferEncoding) > 0 || in.ProtoMajor != 1
		if b.size > 0 && (framed || !errors.Is(err, io.ErrUnexpectedEOF)) {
			err = io.EOF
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
