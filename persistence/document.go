package persistence

import (
	"archive/zip"
	"bufio"
	"context"
	"io"
	"path/filepath"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/record/row"
	"github.com/trawl/trawl/persistence/internal/encode"
)

// A document is one file's bytes in the making: an encoder, a buffer and
// perhaps a compressor. It can be begun again for another file.
type document struct {
	encode.Encoder
	buf    *bufio.Writer
	packer io.Closer

	// Compressors are costly to make, so they are kept from file to file.
	gzip *gzip.Writer
	zstd *zstd.Encoder
}

// begin starts a file on w, compressed as its name asks.
func (d *document) begin(ctx context.Context, w io.Writer, name string, format encode.Spec, columns []row.Column) (err error) {
	if w, err = d.compress(w, name); err != nil {
		return err
	}
	if d.buf == nil {
		d.buf = bufio.NewWriterSize(w, 64<<10)
	}
	d.buf.Reset(w)
	d.Encoder, err = format.New(ctx, d.buf, columns)
	return err
}

func (d *document) compress(w io.Writer, name string) (_ io.Writer, err error) {
	inner, packing := encode.Packing(name)
	switch packing {
	case ".gz":
		if d.gzip == nil {
			d.gzip = gzip.NewWriter(w)
		}
		d.gzip.Reset(w)
		d.packer = d.gzip
		return d.gzip, nil
	case ".zst":
		if d.zstd == nil {
			// One goroutine, the caller's: an abandoned file leaves nothing running.
			if d.zstd, err = zstd.NewWriter(w, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<20), zstd.WithZeroFrames(true)); err != nil {
				return nil, err
			}
		}
		d.zstd.Reset(w)
		d.packer = d.zstd
		return d.zstd, nil
	case ".zip":
		archive := zip.NewWriter(w)
		d.packer = archive
		return archive.CreateHeader(&zip.FileHeader{Name: filepath.Base(inner), Method: zip.Deflate, Modified: time.Now()})
	}
	return w, nil
}

func (d *document) Write(r components.Record) error {
	if err := d.Encoder.Write(r); err != nil {
		return err
	}
	_, err := d.buf.Write(nil)
	return err
}

func (d *document) End() error {
	if err := d.Encoder.End(); err != nil {
		return err
	}
	if err := d.buf.Flush(); err != nil || d.packer == nil {
		return err
	}
	return d.packer.Close()
}
