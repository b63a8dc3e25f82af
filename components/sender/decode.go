package sender

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/trawl/trawl/components/crawl"
)

const maxCodings = 4

// A decoder undoes one content coding. It keeps each kind of decompressor
// that it has needed, since they are costly to make.
type decoder struct {
	in     *bufio.Reader
	gzip   gzip.Reader // for headers only
	flate  io.Reader
	brotli *brotli.Reader
	zstd   *zstd.Decoder
}

var idleDecoders = sync.Pool{New: func() any { return &decoder{in: bufio.NewReaderSize(nil, 32<<10)} }}

// decoders are those at work on one body.
type decoders []*decoder

// open returns r with the codings of a Content-Encoding header undone.
func (ds *decoders) open(r io.Reader, header []string) (io.Reader, error) {
	for _, coding := range slices.Backward(strings.Split(strings.Join(header, ","), ",")) {
		switch coding = strings.TrimPrefix(strings.ToLower(strings.TrimSpace(coding)), "x-"); coding {
		case "gzip", "deflate", "br", "zstd":
		case "compress", "bzip2", "dcb", "dcz":
			return nil, badCoding(fmt.Errorf("the content coding %q is not supported", coding))
		default:
			continue // browsers ignore the likes of "none" and "UTF-8"
		}
		if len(*ds) == maxCodings {
			return nil, badCoding(fmt.Errorf("more than %d content codings", maxCodings))
		}
		d := idleDecoders.Get().(*decoder)
		*ds = append(*ds, d)
		var err error
		if r, err = d.open(r, coding); err != nil {
			return nil, err
		}
	}
	return r, nil
}

func (d *decoder) open(r io.Reader, coding string) (_ io.Reader, err error) {
	d.in.Reset(r)
	head, _ := d.in.Peek(2) // an error comes again with the next read
	switch {
	case len(head) == 0:
		return d.in, nil
	case coding == "br":
		if d.brotli == nil {
			d.brotli = brotli.NewReader(nil)
		}
		return d.brotli, d.brotli.Reset(d.in)
	case coding == "zstd":
		if d.zstd == nil {
			// Without concurrency it starts no goroutine, and needs no Close.
			d.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(32<<20))
			if err != nil {
				return nil, err
			}
		}
		return d.zstd, d.zstd.Reset(d.in)
	case string(head) == "\x1f\x8b":
		return gzipMembers{d}, d.beginMember()
	case coding == "gzip":
		return d.in, nil // labelled, but plain
	}
	// Servers send deflate both bare and within zlib's two-byte header.
	if len(head) == 2 && head[0]&0x8f == 8 && (int(head[0])<<8|int(head[1]))%31 == 0 {
		_, _ = d.in.Discard(2)
	}
	err = d.beginFlate()
	return d.flate, err
}

func (d *decoder) beginFlate() error {
	if d.flate == nil {
		d.flate = flate.NewReader(d.in)
	}
	return d.flate.(flate.Resetter).Reset(d.in, nil)
}

func (d *decoder) beginMember() error {
	if err := d.gzip.Reset(d.in); err != nil {
		return err
	}
	return d.beginFlate()
}

// gzipMembers reads gzip as browsers do, without regard for the sum after the
// data or for what follows. Only data that is itself cut short is an error.
type gzipMembers struct{ d *decoder }

func (g gzipMembers) Read(p []byte) (int, error) {
	const trailer = 8
	n, err := g.d.flate.Read(p)
	if errors.Is(err, io.EOF) {
		_, _ = g.d.in.Discard(trailer) // it may be missing
		if next, _ := g.d.in.Peek(3); string(next) == "\x1f\x8b\x08" {
			err = g.d.beginMember()
		}
	}
	return n, err
}

func (ds *decoders) release() {
	for _, d := range *ds {
		d.in.Reset(nil)
		idleDecoders.Put(d)
	}
}

func badCoding(err error) error { return &crawl.Refusal{Reason: "content coding", Err: err} }
