package crawl

import (
	"bytes"
	"context"
	"errors"
	"io"
	"sync"

	"github.com/trawl/trawl/internal/disk"
	"github.com/trawl/trawl/internal/memory"
)

// Reserve takes size bytes of the crawl's memory budget for the current page,
// and waits for room if need be. A component calls it before it builds
// something large of its own; the crawl counts bodies, trees, links and items
// by itself. The bytes are given back when the page is done. Reserve fails only
// if ctx ends. Outside a crawl it returns at once.
func Reserve(ctx context.Context, size int64) error {
	account := memory.From(ctx)
	if account.TryReserve(size) {
		return nil
	}
	Idle(ctx)
	return account.Reserve(ctx, size)
}

// ReadBody is io.ReadAll within the crawl's memory budget, for senders. size is
// the body's length, or negative if that is not known. A body for which there is
// no room yet is read into a temporary file, so that its server is not kept
// waiting, and ReadBody returns once there is. ctx should therefore not carry the
// exchange's own timeout.
func ReadBody(ctx context.Context, r io.Reader, size int64) ([]byte, error) {
	const (
		step       = 256 << 10 // the first is read unasked, and counted with the page
		maxUpFront = 64 << 20  // a larger size is not taken on trust
	)
	account := memory.From(ctx)
	if size >= 0 && size <= maxUpFront {
		if size > step && !account.TryReserve(memory.BodyCost(size)) {
			return readThroughFile(ctx, r, 0)
		}
		return readSized(r, size)
	}

	buf := scratch.Get().(*bytes.Buffer)
	defer recycle(buf)
	for reserved := int64(0); ; reserved += step {
		if _, err := io.CopyN(buf, r, step); err == io.EOF { //nolint:errorlint // a wrapped EOF is a cut connection
			return bytes.Clone(buf.Bytes()), nil
		} else if err != nil {
			return nil, err
		}
		if !account.TryReserve(memory.BodyCost(step)) {
			read := *buf
			*buf = bytes.Buffer{}
			return readThroughFile(ctx, io.MultiReader(&read, r), memory.BodyCost(reserved))
		}
	}
}

// scratch holds buffers for bodies of unknown size.
var scratch = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func recycle(buf *bytes.Buffer) {
	const largestReused = 4 << 20
	if buf.Cap() <= largestReused {
		buf.Reset()
		scratch.Put(buf)
	}
}

// readSized reads all of r, which should have size bytes.
func readSized(r io.Reader, size int64) ([]byte, error) {
	// Asking for a byte more reads up to the end, which frees the connection.
	body := make([]byte, size+1)
	for n := 0; n < len(body); {
		m, err := r.Read(body[n:])
		n += m
		switch {
		case err == io.EOF && int64(n) == size:
			return body[:n:n], nil
		case err == io.EOF && int64(n) < size:
			return nil, io.ErrUnexpectedEOF
		case err != nil && err != io.EOF:
			return nil, err
		}
	}
	return nil, errors.New("the body is longer than its Content-Length")
}

// readThroughFile copies r to a temporary file, and reads that once there is
// room. Meanwhile it gives back what was reserved for the part already read.
func readThroughFile(ctx context.Context, r io.Reader, reserved int64) ([]byte, error) {
	file, err := disk.NewTemp("body")
	if err != nil {
		return nil, (&fileWriter{}).check(err)
	}
	defer file.Remove()

	size, err := io.Copy(&fileWriter{file: file.File, limit: -1}, r)
	if err != nil {
		return nil, err
	}
	account := memory.From(ctx)
	account.Shrink(max(account.Held()-reserved, 0))
	if err := Reserve(ctx, memory.BodyCost(size)); err != nil {
		return nil, err
	}
	return readSized(io.NewSectionReader(file, 0, size), size)
}
