package archive

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/trawl/trawl/components"
)

const maxRequestBody = 32 << 20

// A capture is an archived answer to a query.
type capture struct {
	query       query
	place       place
	status      int
	contentType string
	role        string
	truncated   bool // the record lacks some of the body
}

// rank says which of two captures of one query is the more useful.
func (c *capture) rank() int {
	switch {
	case c.truncated || c.status == http.StatusPartialContent:
		return 0
	case c.status >= 400 && c.status != http.StatusNotFound && c.status != http.StatusGone:
		return 1
	}
	return 2
}

// An index holds the best capture of each query, and the latest of equals.
type index struct {
	captures []*capture // in the order of their first appearance
	byKey    map[key]*capture
	revisits int  // records that only point to a body elsewhere
	rendered bool // some pages came through a browser
}

func (x *index) add(c *capture) {
	if c.status == http.StatusNotModified {
		return
	}
	k := c.query.key()
	old := x.byKey[k]
	if old == nil {
		x.byKey[k] = c
		x.captures = append(x.captures, c)
		return
	}
	if old.role == seedRole || c.role == seedRole {
		old.role, c.role = seedRole, seedRole
	}
	if c.rank() >= old.rank() {
		*old = *c
	}
}

// readIndex reads a whole archive, and so finds any damage.
func readIndex(path string) (*index, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("archive: %w", err)
	}
	defer file.Close()
	b := &indexer{index: &index{byKey: map[key]*capture{}}}
	s, err := newScanner(file, place{})
	for err == nil {
		var r *record
		if r, err = s.next(); err == nil {
			err = b.read(r)
		}
	}
	b.flush()
	switch {
	case !errors.Is(err, io.EOF):
		return nil, s.damage(path, err)
	case len(b.index.captures) == 0:
		return nil, fmt.Errorf("archive %s holds no HTTP responses", path)
	}
	return b.index, nil
}

// An indexer pairs responses with their requests, which programs write either
// just before or just after them.
type indexer struct {
	index    *index
	in       *bufio.Reader
	request  message
	response message
	capture  *capture // of response, until it is paired or another comes
}

// A message is a request or a response record.
type message struct {
	id    string
	peers []string // the ids of the other records of its exchange
	query query
}

func (m message) goesWith(other message) bool {
	return slices.Contains(m.peers, other.id) || slices.Contains(other.peers, m.id)
}

func (b *indexer) read(r *record) error {
	if r.place.skip > maxSkip {
		return errors.New("it was compressed as a whole, and not record by record; unpack it with gunzip")
	}
	kind := strings.ToLower(r.header.Get("WARC-Type"))
	// WARC 1.0 put the address in angle brackets, and wget still does.
	req := &components.Request{URL: strings.Trim(r.header.Get("WARC-Target-URI"), "<>")}
	q, notWeb := queryOf(req)
	if notWeb != nil {
		return nil
	}
	m := message{id: r.header.Get("WARC-Record-ID"), peers: r.header.Values("WARC-Concurrent-To"), query: q}
	if b.in == nil {
		b.in = bufio.NewReader(nil)
	}
	b.in.Reset(r.block)
	switch kind {
	case "revisit":
		if b.index.byKey[q.key()] == nil {
			b.index.revisits++
		}
	case "request":
		if err := readRequest(b.in, req); err != nil {
			return unlessTruncated(r, err)
		}
		m.query, _ = queryOf(req) // the URL is the same
		b.request = m
	case "response":
		b.flush()
		status, header, err := readResponseHead(b.in)
		if err != nil {
			return unlessTruncated(r, err)
		}
		b.response = m
		b.index.rendered = b.index.rendered || r.header.Get(renderedField) != "" || q.route != ""
		b.capture = &capture{
			query: q, place: r.place, status: status, contentType: strings.Clone(header.Get("Content-Type")), role: r.header.Get(roleField),
			truncated: r.header.Get("WARC-Truncated") != "" || r.header.Get("WARC-Segment-Number") != "",
		}
	}
	if b.capture != nil && b.request.goesWith(b.response) {
		b.capture.query = b.request.query
		b.flush()
	}
	return nil
}

// unlessTruncated drops the error of a message that ends early within a whole
// record, as when a server hung up. The scanner reports a record that is not whole.
func unlessTruncated(r *record, err error) error {
	if errors.Is(err, errNotHTTP) || errors.Is(err, io.ErrUnexpectedEOF) && r.block.N == 0 {
		return nil
	}
	return err
}

func (b *indexer) flush() {
	if b.capture != nil {
		b.index.add(b.capture)
		b.capture = nil
	}
}

// readRequest fills in all of req but its URL.
func readRequest(in *bufio.Reader, req *components.Request) error {
	first, header, err := readHead(in)
	if err != nil {
		return err
	}
	method, _, _ := strings.Cut(first, " ")
	req.Method, req.Header = strings.Clone(method), http.Header(header)
	if _, empty := in.Peek(1); errors.Is(empty, io.EOF) {
		return nil
	}
	req.Body, err = io.ReadAll(io.LimitReader(in, maxRequestBody))
	return err
}

var errNotHTTP = errors.New("the record holds no HTTP response")

// readResponseHead reads up to the body of the final response.
func readResponseHead(in *bufio.Reader) (int, http.Header, error) {
	for {
		first, header, err := readHead(in)
		if err != nil {
			return 0, nil, err
		}
		words := append(strings.Fields(first), "", "")
		status, err := strconv.Atoi(words[1])
		if err != nil || !strings.HasPrefix(words[0], "HTTP/") {
			return 0, nil, errNotHTTP
		}
		if status >= http.StatusOK || status == http.StatusSwitchingProtocols {
			return status, http.Header(header), nil
		}
	}
}
