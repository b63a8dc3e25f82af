package archive

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/web/fault"
	"github.com/trawl/trawl/internal/web/lenient"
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
	b := &indexer{index: &index{byKey: map[key]*capture{}}, in: bufio.NewReader(nil)}
	s := newScanner(file, 0)
	if err := s.each(b.read); err != nil {
		return nil, s.damage(path, err)
	}
	b.flush()
	if len(b.index.captures) == 0 {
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
	b.in.Reset(r.block)
	switch kind {
	case "revisit":
		if b.index.byKey[q.key()] == nil {
			b.index.revisits++
		}
	case "request":
		if err := readRequest(b.in, req); err != nil {
			return unlessServersFault(r, err)
		}
		m.query, _ = queryOf(req) // the URL is the same
		b.request = m
	case "response":
		b.flush()
		resp, err := lenient.ReadResponseHead(b.in, maxHeader) //nolint:bodyclose // it has none
		if err != nil {
			return unlessServersFault(r, err)
		}
		b.response = m
		b.index.rendered = b.index.rendered || r.header.Get(renderedField) != "" || q.route != ""
		b.capture = &capture{
			query: q, place: r.place, status: resp.StatusCode, contentType: resp.Header.Get("Content-Type"), role: r.header.Get(roleField),
			truncated: r.header.Get("WARC-Truncated") != "" || r.header.Get("WARC-Segment-Number") != "",
		}
	}
	if b.capture != nil && b.request.goesWith(b.response) {
		b.capture.query = b.request.query
		b.flush()
	}
	return nil
}

// unlessServersFault drops the error of a message that is not HTTP, or that ends
// early within a whole record. The scanner reports a record that is not whole.
func unlessServersFault(r *record, err error) error {
	if fault.Of(err) == fault.Malformed || errors.Is(err, io.ErrUnexpectedEOF) && r.block.N == 0 {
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
	first, header, err := lenient.ReadHead(in, maxHeader)
	if err != nil {
		return err
	}
	method, _, _ := strings.Cut(first, " ")
	req.Method, req.Header = strings.Clone(method), header
	if _, empty := in.Peek(1); errors.Is(empty, io.EOF) {
		return nil
	}
	req.Body, err = io.ReadAll(io.LimitReader(in, maxRequestBody))
	return err
}
