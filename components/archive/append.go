package archive

import (
	"bufio"
	"bytes"
	"crypto/sha1"
	"encoding/base32"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/klauspost/compress/gzip"
)

// An entry is a record to be written. Its block is head, then body.
type entry struct {
	header http.Header
	head   string
	body   *io.SectionReader // nil unless the block is an HTTP message
}

func newHeader(kind, contentType string) http.Header {
	header := http.Header{}
	header.Set("WARC-Type", kind)
	header.Set("WARC-Record-ID", "<"+uuid.New().URN()+">")
	header.Set("Content-Type", contentType)
	return header
}

func date(t time.Time) string { return t.UTC().Format(time.RFC3339) }

// infoEntry begins each run.
func infoEntry() entry {
	e := entry{header: newHeader("warcinfo", "application/warc-fields"), head: "software: trawl\r\nformat: WARC File Format 1.1\r\n"}
	e.header.Set("WARC-Date", date(time.Now()))
	return e
}

func (e entry) size() int64 {
	if e.body == nil {
		return int64(len(e.head))
	}
	return int64(len(e.head)) + e.body.Size()
}

func (e entry) copyBody(w io.Writer) error {
	if e.body == nil || e.body.Size() == 0 {
		return nil
	}
	_, err := io.Copy(w, io.NewSectionReader(e.body, 0, e.body.Size()))
	return err
}

// standardSpelling undoes net/http's, for tools that match names exactly.
var standardSpelling = strings.NewReplacer("Warc-", "WARC-", "-Id", "-ID", "-Uri", "-URI")

func (e entry) writeTo(w io.Writer) error {
	if e.body != nil {
		digest := sha1.New() // what the indexes of web archives use
		if err := e.copyBody(digest); err != nil {
			return err
		}
		e.header.Set("WARC-Payload-Digest", "sha1:"+base32.StdEncoding.EncodeToString(digest.Sum(nil)))
	}
	e.header.Set("Content-Length", strconv.FormatInt(e.size(), 10))
	text := []byte("WARC/1.1\r\n")
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(e.header))) {
		text = fmt.Appendf(text, "%s: %s\r\n", standardSpelling.Replace(name), e.header.Get(name))
	}
	if _, err := w.Write(append(text, "\r\n"+e.head...)); err != nil {
		return err
	}
	if err := e.copyBody(w); err != nil {
		return err
	}
	_, err := io.WriteString(w, "\r\n\r\n")
	return err
}

// An appender adds records to the end of a file. It is safe for concurrent use.
type appender struct {
	path     string
	compress bool

	mu     sync.Mutex
	file   *os.File // nil until it is needed, and after close
	broken error    // a failed write, after which the file may end in half a record
}

var idleCompressors = sync.Pool{New: func() any { return gzip.NewWriter(nil) }}

// encode writes each entry as a gzip member of its own, so that it can be read alone.
func (a *appender) encode(w io.Writer, entries ...entry) error {
	for _, e := range entries {
		var err error
		if a.compress {
			member := idleCompressors.Get().(*gzip.Writer)
			member.Reset(w)
			err = errors.Join(e.writeTo(member), member.Close())
			idleCompressors.Put(member)
		} else {
			err = e.writeTo(w)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// append writes the records of one exchange.
func (a *appender) append(request, response entry) error {
	const maxBuffered = 4 << 20
	if response.size() > maxBuffered {
		return a.write(func(w io.Writer) error {
			buffered := bufio.NewWriterSize(w, 64<<10)
			return errors.Join(a.encode(buffered, request, response), buffered.Flush())
		})
	}
	var encoded bytes.Buffer // workers compress side by side, and hold the lock only to write
	if err := a.encode(&encoded, request, response); err != nil {
		return a.wrap(err)
	}
	return a.write(func(w io.Writer) error {
		_, err := encoded.WriteTo(w)
		return err
	})
}

// write lets records add to the file, which it opens if need be.
func (a *appender) write(records func(io.Writer) error) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if err := a.open(); err != nil {
		return err
	}
	if a.broken == nil {
		a.broken = a.wrap(records(a.file))
	}
	return a.broken
}

// open opens the file, unless that has been done. The caller holds mu.
func (a *appender) open() error {
	if a.file != nil {
		return nil
	}
	file, err := os.OpenFile(a.path, os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return a.wrap(err)
	}
	if err := a.begin(file); err != nil {
		file.Close()
		return err
	}
	a.file, a.broken = file, nil
	return nil
}

// begin readies a file for more records.
func (a *appender) begin(file *os.File) error {
	if isHeld(file) {
		return a.wrap(errors.New("another crawl is writing it; give each process an archive of its own"))
	}
	if err := a.repair(file); err != nil {
		return err
	}
	if _, err := file.Seek(0, io.SeekEnd); err != nil {
		return a.wrap(err)
	}
	var info bytes.Buffer
	_ = a.encode(&info, infoEntry()) // a Buffer cannot fail
	_, err := info.WriteTo(file)
	return a.wrap(err)
}

// repair cuts off a last record that is not whole, and reports any other damage.
func (a *appender) repair(file *os.File) error {
	s := newScanner(file, 0)
	shared := false // the last gzip member holds earlier records too
	err := s.each(func(r *record) error {
		shared = r.place.skip > 0
		return nil
	})
	switch {
	case s.file.position() > 0 && a.compress != (s.unpacked != nil):
		return a.wrap(errors.New("its name and its content disagree on whether it is compressed"))
	case err == nil:
		return nil
	case errors.Is(err, io.ErrUnexpectedEOF) && !shared:
		return a.wrap(file.Truncate(s.at.offset))
	}
	return s.damage(a.path, err)
}

func (a *appender) close() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.file == nil {
		return nil
	}
	err := errors.Join(a.file.Sync(), a.file.Close())
	a.file = nil
	return a.wrap(err)
}

func (a *appender) wrap(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("write archive %s: %w", a.path, err)
}
