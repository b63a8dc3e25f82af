package sender

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/textproto"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/web/secret"
	"github.com/trawl/trawl/internal/web/weburl"
)

// An entry's file is a block about the exchange, a block of the response's
// headers, and the decoded body:
//
//	Trawl-Cache: 1
//	Request: GET https://shop.test/tea
//	Status: 200
//	Fetched: 2026-03-01T09:30:00Z
//
//	Content-Type: text/html
//
//	<!doctype html>…
const entryFormat = "1"

// entryPath names the file for req. The hash alone tells requests apart; the
// rest is for people, and leaves out the query, where keys are often put.
func entryPath(dir string, req *components.Request, u weburl.URL) string {
	id := sha256.New()
	key := req.Key
	if len(req.Payload) > 0 {
		key = "" // it tells half-built items apart, and changes whenever a field does
	}
	fmt.Fprintf(id, "%q %q %q %q %s", cmp.Or(req.Method, http.MethodGet), u.Canonical(nil)+weburl.HashRoute(req.URL), req.Label, key, req.Body)
	name := fmt.Sprintf("%s-%x.http", cmp.Or(slug(weburl.NormalEscapes(u.Path())), "index"), id.Sum(nil)[:12])
	return filepath.Join(dir, slug(u.HostPort()), name)
}

// slug makes a short name that is safe on every file system.
func slug(s string) string {
	words := strings.FieldsFunc(strings.ToLower(s), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	name := strings.Join(words, "-")
	return name[:min(len(name), 60)]
}

// An entry is a stored response, open for reading.
type entry struct {
	file    *os.File
	resp    *components.Response // without its request, URL and body
	body    io.Reader
	omitted bool // the body was not wanted, so it was not fetched
}

func openEntry(path string) (*entry, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	e := &entry{file: file}
	if err := e.readHead(); err != nil {
		file.Close()
		return nil, fmt.Errorf("%s is not a cache entry of format %s: %w", path, entryFormat, err)
	}
	return e, nil
}

func (e *entry) readHead() error {
	r := textproto.NewReader(bufio.NewReader(e.file))
	about, err := r.ReadMIMEHeader()
	if err != nil {
		return err
	}
	if format := about.Get("Trawl-Cache"); format != entryFormat {
		return fmt.Errorf("its format is %q", format)
	}
	status, badStatus := strconv.Atoi(about.Get("Status"))
	fetched, badTime := time.Parse(time.RFC3339, about.Get("Fetched"))
	header, badHeader := r.ReadMIMEHeader()
	e.resp = &components.Response{StatusCode: status, Header: http.Header(header), FetchedAt: fetched, Variant: about.Get("Variant")}
	e.body, e.omitted = r.R, about.Get("Body") == "omitted"
	return errors.Join(badStatus, badTime, badHeader)
}

func (e *entry) close() {
	if e != nil {
		e.file.Close()
	}
}

// A draft is an entry being written. Until commit, readers see the old one.
type draft struct {
	path string
	url  weburl.URL
	file *os.File
}

// begin starts the draft afresh, and returns where its body goes. It is a [crawl.Sink].
func (d *draft) begin(resp *components.Response) (_ io.Writer, err error) {
	d.discard()
	if err := os.MkdirAll(filepath.Dir(d.path), 0o777); err != nil {
		return nil, cacheError(err)
	}
	if d.file, err = os.CreateTemp(filepath.Dir(d.path), ".draft-*"); err != nil {
		return nil, cacheError(err)
	}
	var head strings.Builder
	fmt.Fprintf(&head, "Trawl-Cache: %s\nRequest: %s %s\nStatus: %d\nFetched: %s\n", entryFormat,
		cmp.Or(resp.Request.Method, http.MethodGet), redacted(d.url), resp.StatusCode,
		cmp.Or(resp.FetchedAt, time.Now()).UTC().Format(time.RFC3339))
	if resp.Variant != "" {
		fmt.Fprintf(&head, "Variant: %s\n", resp.Variant)
	}
	if unwanted(resp) {
		head.WriteString("Body: omitted\n")
	}
	head.WriteString("\n")
	_ = secret.Storable(resp.Header).Write(&head) // a Builder cannot fail
	_, err = d.file.WriteString(strings.ReplaceAll(head.String(), "\r\n", "\n") + "\n")
	return d.file, cacheError(err)
}

// save stores a response whose body is at hand.
func (d *draft) save(resp *components.Response) error {
	w, err := d.begin(resp)
	if err != nil {
		return err
	}
	if _, err := w.Write(resp.Body); err != nil {
		return cacheError(err)
	}
	return d.commit()
}

func (d *draft) commit() error {
	if err := d.file.Close(); err != nil {
		return cacheError(err)
	}
	if err := os.Rename(d.file.Name(), d.path); err != nil {
		return cacheError(err)
	}
	d.file = nil
	return nil
}

func (d *draft) discard() {
	if d.file != nil {
		d.file.Close()
		os.Remove(d.file.Name())
		d.file = nil
	}
}

// redacted spells u for people, without its password or any parameter that could be one.
func redacted(u weburl.URL) string {
	text, mark := u.Origin()+u.Path(), "?"
	for param := range strings.FieldsFuncSeq(u.Query(), func(r rune) bool { return r == '&' }) {
		if name, value, ok := strings.Cut(param, "="); ok && len(value) <= 3 && strings.Trim(value, "0123456789") == "" {
			text += mark + param // a page number
		} else if ok {
			text += mark + name + "=…"
		} else {
			text += mark + "…"
		}
		mark = "&"
	}
	return text
}
