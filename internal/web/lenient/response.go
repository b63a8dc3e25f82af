package lenient

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/lazy"
	"github.com/trawl/trawl/internal/web/fault"
)

// ErrHeaderLimit is in the chain of the error for a head that is too long.
var ErrHeaderLimit = errors.New("the headers are over the limit")

func malformed(format string, args ...any) error {
	return crawl.Fail(string(fault.Malformed), fmt.Errorf("malformed answer: "+format, args...))
}

// statusLine allows a few stray bytes before it, any letter case, and no status.
var statusLine = lazy.Regexp(`(?i)^.{0,4}?HTTP\S*\s*(\d*)`)

// ReadHead reads any first line and the fields below it, of limit bytes at most.
func ReadHead(r *bufio.Reader, limit int) (first string, fields http.Header, err error) {
	head := newHeadReader(r, limit)
	if first, err = head.line(); err != nil {
		return "", nil, err
	}
	fields, err = head.fields()
	return first, fields, err
}

// ReadResponseHead reads r up to the body of the final response, which it leaves
// to the caller. What is not HTTP is an error of the kind [fault.Malformed].
func ReadResponseHead(r *bufio.Reader, limit int) (*http.Response, error) {
	return newHeadReader(r, limit).finalResponse()
}

// readResponse reads the head of the final answer to out, and returns its body apart.
func readResponse(r *bufio.Reader, out *http.Request, limit int64) (in *http.Response, body io.Reader, wellFormed bool, err error) {
	head := newHeadReader(r, int(limit))
	if in, err = head.finalResponse(); err != nil {
		return nil, nil, false, err
	}
	in.Request = out
	_, strictErr := http.ReadResponse(bufio.NewReader(bytes.NewReader(head.read)), out)
	body, err = frame(in, r)
	return in, body, strictErr == nil, err
}

// A headReader reads heads, up to a limit on them all.
type headReader struct {
	r     *bufio.Reader
	limit int
	read  []byte
}

func newHeadReader(r *bufio.Reader, limit int) *headReader {
	return &headReader{r: r, limit: limit, read: make([]byte, 0, 512)}
}

func (h *headReader) line() (string, error) {
	for start := len(h.read); ; {
		part, err := h.r.ReadSlice('\n')
		h.read = append(h.read, part...)
		switch {
		case len(h.read) > h.limit:
			return "", fmt.Errorf("%w of %d bytes", ErrHeaderLimit, h.limit)
		case !errors.Is(err, bufio.ErrBufferFull):
			return strings.TrimRight(string(h.read[start:]), "\r\n"), cut(err)
		}
	}
}

// finalResponse passes over interim responses, such as 100 Continue.
func (h *headReader) finalResponse() (*http.Response, error) {
	for {
		in, err := h.response()
		if err != nil || in.StatusCode >= http.StatusOK || in.StatusCode == http.StatusSwitchingProtocols {
			return in, err
		}
	}
}

func (h *headReader) response() (*http.Response, error) {
	line, err := h.line()
	for line == "" && err == nil {
		line, err = h.line()
	}
	match := statusLine().FindStringSubmatch(line)
	if match == nil && len(line) > len("HTTP") {
		return nil, malformed("it is not HTTP, but starts with %.40q", line)
	}
	if err != nil {
		return nil, err
	}
	if match == nil || match[1] != "" && (len(match[1]) != 3 || match[1][0] == '0') {
		return nil, malformed("the status line is %.40q", line)
	}
	in := &http.Response{StatusCode: http.StatusOK, Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1, Close: true}
	if match[1] != "" {
		in.StatusCode, _ = strconv.Atoi(match[1]) // three digits
	}
	in.Status = strconv.Itoa(in.StatusCode) + " " + http.StatusText(in.StatusCode)
	in.Header, err = h.fields()
	return in, err
}

// fields reads header lines up to an empty one, and skips those that are no field.
func (h *headReader) fields() (http.Header, error) {
	header := http.Header{}
	var last []string // the values of the field on the line before
	for {
		line, err := h.line()
		if line == "" || err != nil {
			return header, err
		}
		if folded := line[0] == ' ' || line[0] == '\t'; folded && last != nil {
			last[len(last)-1] += " " + fieldValue(line)
			continue
		}
		name, value, ok := strings.Cut(line, ":")
		name, last = strings.TrimRight(name, " \t"), nil
		if ok && httpguts.ValidHeaderFieldName(name) {
			header.Add(name, fieldValue(value))
			last = header.Values(name)
		}
	}
}

// fieldValue returns a value with spaces for its control characters, and none around it.
func fieldValue(text string) string {
	value := []byte(text)
	for i, c := range value {
		if c < ' ' || c == 0x7f {
			value[i] = ' '
		}
	}
	return string(bytes.Trim(value, " "))
}

// frame works out where in's body ends, and returns that much of r.
func frame(in *http.Response, r *bufio.Reader) (io.Reader, error) {
	if in.Request.Method == http.MethodHead || in.StatusCode < 200 || in.StatusCode == http.StatusNoContent || in.StatusCode == http.StatusNotModified {
		return http.NoBody, nil
	}
	in.ContentLength = -1
	codings, lengths := list(in.Header, "Transfer-Encoding"), slices.Compact(list(in.Header, "Content-Length"))
	in.Header.Del("Transfer-Encoding")
	in.Header.Del("Content-Length")
	if slices.Contains(codings, "gzip") {
		in.Header.Add("Content-Encoding", "gzip")
	}
	switch {
	case slices.Contains(codings, "chunked"):
		in.TransferEncoding = []string{"chunked"}
		return NewChunkReader(r), nil
	case len(lengths) > 1:
		return nil, malformed("it gives different lengths, %.40s", strings.Join(lengths, " and "))
	case len(lengths) == 1:
		if size, err := strconv.ParseUint(lengths[0], 10, 63); err == nil {
			in.ContentLength = int64(size)
			in.Header.Set("Content-Length", lengths[0])
			return &sizedReader{r, in.ContentLength}, nil
		}
	}
	return r, nil
}

// list returns the members of a header's comma-separated values, in lower case.
func list(header http.Header, name string) (members []string) {
	for member := range strings.SplitSeq(strings.Join(header[name], ","), ",") {
		if member = strings.TrimSpace(member); member != "" {
			members = append(members, strings.ToLower(member))
		}
	}
	return members
}

// cut turns an end of the connection, where more was due, into an error.
func cut(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

// A sizedReader reads a number of bytes, and fails if there are fewer.
type sizedReader struct {
	r    io.Reader
	left int64
}

func (s *sizedReader) Read(p []byte) (int, error) {
	if s.left == 0 {
		return 0, io.EOF
	}
	n, err := s.r.Read(p[:min(int64(len(p)), s.left)])
	s.left -= int64(n)
	if s.left == 0 {
		return n, nil
	}
	return n, cut(err)
}

// NewChunkReader undoes the chunked coding. It allows bare line feeds and padded sizes.
func NewChunkReader(r *bufio.Reader) io.Reader { return &chunkReader{r: r} }

type chunkReader struct {
	r     *bufio.Reader
	chunk sizedReader
	ended bool
}

func (c *chunkReader) Read(p []byte) (int, error) {
	for blanks := 0; c.chunk.left == 0 && !c.ended; blanks++ {
		line, err := c.r.ReadSlice('\n')
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return 0, cut(err)
		}
		digits, _, _ := strings.Cut(string(line), ";")
		digits = strings.TrimSpace(digits)
		if digits == "" && blanks == 0 { // the end of the chunk before
			continue
		}
		size, bad := strconv.ParseUint(digits, 16, 63)
		if bad != nil || err != nil {
			return 0, malformed("a chunk's size is %.40q", digits)
		}
		c.chunk, c.ended = sizedReader{c.r, int64(size)}, size == 0
	}
	return c.chunk.Read(p)
}
