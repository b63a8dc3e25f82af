package archive

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"net/textproto"
	"strconv"
	"strings"

	"github.com/klauspost/compress/gzip"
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
	header textproto.MIMEHeader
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

// newScanner returns a scanner whose first record is the one at from.
func newScanner(file io.ReaderAt, from place) (*scanner, error) {
	s := &scanner{at: from, file: new(cursor).reset(io.NewSectionReader(file, from.offset, math.MaxInt64-from.offset), from.offset)}
	if magic, _ := s.file.Peek(1); string(magic) != "\x1f" {
		return s, nil
	}
	s.unpacked = new(cursor)
	if err := s.openMember(); err != nil {
		return s, err
	}
	_, err := s.unpacked.Discard(int(from.skip))
	return s, err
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
	header, err := readRecordHeader(in)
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

func readRecordHeader(in *bufio.Reader) (textproto.MIMEHeader, error) {
	const magic = "WARC/"
	if start, _ := in.Peek(len(magic)); !strings.HasPrefix(magic, string(start)) {
		return nil, errors.New("no WARC record begins here")
	}
	_, header, err := readHead(in)
	return header, err
}

// readHead reads a first line, and the fields up to an empty line. As browsers
// do, it passes over lines that are not fields.
func readHead(in *bufio.Reader) (first string, fields textproto.MIMEHeader, err error) {
	fields = textproto.MIMEHeader{}
	var last []string // the values of the field on the line before
	for room := maxHeader; ; {
		line, err := readLine(in, &room)
		name, value, isField := strings.Cut(line, ":")
		switch {
		case err != nil:
			return "", nil, err
		case line == "":
			return first, fields, nil
		case first == "":
			first = line
		case last != nil && (line[0] == ' ' || line[0] == '\t'):
			last[len(last)-1] += " " + strings.TrimSpace(line)
		case isField:
			name = strings.TrimSpace(name)
			fields.Add(name, strings.TrimSpace(value))
			last = fields.Values(name)
		}
	}
}

func readLine(in *bufio.Reader, room *int) (string, error) {
	var line []byte
	for {
		part, err := in.ReadSlice('\n')
		line = append(line, part...)
		*room -= len(part)
		switch {
		case *room < 0:
			return "", fmt.Errorf("the headers are over the limit of %d bytes", maxHeader)
		case errors.Is(err, io.EOF):
			return "", io.ErrUnexpectedEOF
		case !errors.Is(err, bufio.ErrBufferFull):
			return strings.TrimRight(string(line), "\r\n"), err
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
