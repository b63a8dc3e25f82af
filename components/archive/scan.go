package archive

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"strconv"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/trawl/trawl/internal/web/lenient"
)

const (
	maxHeader = 1 << 20 // of a record, or of the message within
	// maxSkip bounds what is unpacked in vain to reach a record. It matters only
	// where one gzip member holds many.
	maxSkip = 4 << 20
)

// A place is where a record begins.
type place struct {
	offset int64 // in the file: of the record, or of the gzip member that holds it
	skip   int64 // the unpacked bytes before it in that member
}

// A record is valid until its scanner moves on.
type record struct {
	place  place
	header http.Header
	block  *io.LimitedReader
}

// A scanner reads the records of a WARC file, compressed or not, as a stream.
type scanner struct {
	file     *cursor
	unpacked *cursor // the current gzip member; nil in a plain file
	gzip     gzip.Reader
	inMember bool
	at       place // of the record that is being read
	block    io.LimitedReader
}

// A cursor is a buffered reader that knows how far it has been read.
type cursor struct {
	*bufio.Reader
	source io.LimitedReader
}

func (c *cursor) reset(r io.Reader, position int64) *cursor {
	c.source = io.LimitedReader{R: r, N: math.MaxInt64 - position}
	if c.Reader == nil {
		c.Reader = bufio.NewReaderSize(nil, 16<<10)
	}
	c.Reset(&c.source)
	return c
}

func (c *cursor) position() int64 { return math.MaxInt64 - c.source.N - int64(c.Buffered()) }

// newScanner returns a scanner that starts at an offset in the file.
func newScanner(file io.ReaderAt, offset int64) *scanner {
	s := &scanner{file: new(cursor).reset(io.NewSectionReader(file, offset, math.MaxInt64-offset), offset)}
	if magic, _ := s.file.Peek(1); string(magic) == "\x1f" {
		s.unpacked = new(cursor)
	}
	return s
}

// readRecord returns the record at a place.
func readRecord(file io.ReaderAt, at place) (*record, error) {
	s := newScanner(file, at.offset)
	if s.unpacked != nil {
		if err := s.openMember(); err != nil {
			return nil, err
		}
		if _, err := s.unpacked.Discard(int(at.skip)); err != nil {
			return nil, err
		}
	}
	return s.next()
}

// each calls use for the records up to the end of the file, or to the first error.
func (s *scanner) each(use func(*record) error) error {
	for {
		r, err := s.next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = use(r)
		}
		if err != nil {
			return err
		}
	}
}

func (s *scanner) openMember() error {
	s.at = place{offset: s.file.position()}
	if err := s.gzip.Reset(s.file.Reader); err != nil {
		return err
	}
	s.gzip.Multistream(false)
	s.unpacked.reset(&s.gzip, 0)
	s.inMember = true
	return nil
}

// next returns the next record, or io.EOF after the last. If the file ends
// within a record the error is io.ErrUnexpectedEOF, and s.at is that record's place.
func (s *scanner) next() (*record, error) {
	if err := s.skipBlock(); err != nil {
		return nil, err
	}
	in, err := s.seekRecord()
	if err != nil {
		return nil, err
	}
	const magic = "WARC/"
	if start, _ := in.Peek(len(magic)); !strings.HasPrefix(magic, string(start)) {
		return nil, errors.New("no WARC record begins here")
	}
	_, header, err := lenient.ReadHead(in, maxHeader)
	if err != nil {
		return nil, err
	}
	length, err := strconv.ParseUint(header.Get("Content-Length"), 10, 63)
	if err != nil {
		return nil, errors.New("the record has no valid Content-Length")
	}
	s.block = io.LimitedReader{R: in, N: int64(length)}
	return &record{place: s.at, header: header, block: &s.block}, nil
}

func (s *scanner) skipBlock() error {
	if s.block.R == nil {
		return nil
	}
	if _, err := io.Copy(io.Discard, &s.block); err != nil {
		return err
	}
	if s.block.N > 0 {
		return io.ErrUnexpectedEOF
	}
	return nil
}

// seekRecord moves to the start of a record, and returns the reader that has it.
func (s *scanner) seekRecord() (*bufio.Reader, error) {
	if s.unpacked == nil {
		err := skipLineEnds(s.file.Reader)
		s.at = place{offset: s.file.position()}
		return s.file.Reader, err
	}
	for {
		if !s.inMember {
			if err := s.openMember(); err != nil {
				return nil, err
			}
		}
		if err := skipLineEnds(s.unpacked.Reader); !errors.Is(err, io.EOF) {
			s.at.skip = s.unpacked.position()
			return s.unpacked.Reader, err
		}
		s.inMember = false
	}
}

func skipLineEnds(in *bufio.Reader) error {
	for {
		b, err := in.ReadByte()
		if err != nil {
			return err
		}
		if b != '\r' && b != '\n' {
			return in.UnreadByte()
		}
	}
}

// damage describes an error of the scanner, with its place.
func (s *scanner) damage(path string, err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("archive %s is cut short, in the record at byte %d; copy it again, or resume the crawl that was writing it", path, s.at.offset)
	}
	return fmt.Errorf("archive %s cannot be read at byte %d: %w", path, s.at.offset, err)
}
