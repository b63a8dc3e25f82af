package persistence

import (
	"archive/zip"
	"bufio"
	"context"
	"io"
	"path/filepath"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/record/row"
)

// A document writes one file's bytes through an encoder, a buffer and
// perhaps a compressor. It can be begun again for another file.
type document struct {
	encoder    Encoder // nil until begin
	buf        *bufio.Writer
	compressor io.Closer

	// Compressors are costly to make, so they are kept from file to file.
	gzip *gzip.Writer
	zstd *zstd.Encoder
}

// begin starts a file on w, compressed as its name asks.
func (d *document) begin(ctx context.Context, w io.Writer, name string, format schema, columns []row.Column) (err error) {
	if w, err = d.compress(w, name); err != nil {
		return err
	}
	if d.buf == nil {
		d.buf = bufio.NewWriterSize(w, 64<<10)
	}
	d.buf.Reset(w)
	d.encoder, err = format.NewEncoder(ctx, d.buf, format.describe(columns))
	return err
}

func (d *document) begun() bool { return d.encoder != nil }

func (d *document) compress(w io.Writer, name string) (_ io.Writer, err error) {
	stem, ext, compression := SplitExt(name)
	switch strings.ToLower(compression) {
	case ".gz":
		if d.gzip == nil {
			d.gzip = gzip.NewWriter(w)
		}
		d.gzip.Reset(w)
		d.compressor = d.gzip
		return d.gzip, nil
	case ".zst":
		if d.zstd == nil {
			// One goroutine, the caller's: an abandoned file leaves nothing running.
			if d.zstd, err = zstd.NewWriter(w, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<20), zstd.WithZeroFrames(true)); err != nil {
				return nil, err
			}
		}
		d.zstd.Reset(w)
		d.compressor = d.zstd
		return d.zstd, nil
	case ".zip":
		archive := zip.NewWriter(w)
		d.compressor = archive
		return archive.CreateHeader(&zip.FileHeader{Name: filepath.Base(stem + ext), Method: zip.Deflate, Modified: time.Now()})
	}
	return w, nil
}

func (d *document) write(r components.Record) error {
	if err := d.encoder.Encode(r); err != nil {
		return err
	}
	_, err := d.buf.Write(nil) // the encoder may have ignored an error
	return err
}

func (d *document) end() error {
	if err := d.encoder.End(); err != nil {
		return err
	}
	if err := d.buf.Flush(); err != nil || d.compressor == nil {
		return err
	}
	return d.compressor.Close()
}
