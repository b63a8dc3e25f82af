// Package cookiefile reads a cookies.txt, as browser extensions, curl and wget
// write it, so that a crawl can go on with a browser's session.
package cookiefile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/cookies"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/lazy"
	"github.com/trawl/trawl/internal/web/weburl"
)

// Send returns a sender that adds the file's cookies to inner's requests, each
// for its own site and path. A cookie that a server sets or deletes replaces the
// file's of that name. The file is read at once and never written; its Check reports a
// bad line by number, and quotes no value.
func Send(inner components.HTTPSender, path string) components.HTTPSender {
	s := &fileSender{inner: inner, path: path}
	s.err = s.load()
	if components.IsNil(inner) {
		s.err = errors.New("cookiefile.Send: the sender is nil")
	}
	return s
}

type fileSender struct {
	inner        components.HTTPSender
	path         string
	jar, expired cookies.Jar
	err          error
}

func (s *fileSender) Unwrap() components.HTTPSender { return s.inner }

func (s *fileSender) Check() error { return s.err }

func (s *fileSender) Send(ctx context.Context, req *components.Request) (*components.Response, error) {
	if s.err != nil {
		return nil, s.err
	}
	to := cookies.PlaceOf(req.URL)
	if line := s.jar.Header(to, nil); line != "" {
		req = req.Clone()
		req.Header["Cookie"] = append([]string{line}, req.Header["Cookie"]...)
	}
	if s.expired.Header(to, nil) != "" {
		crawl.Warn(ctx, fmt.Sprintf("%s: cookies for %s have expired, and are not sent", s.path, to.Host))
	}
	resp, err := s.inner.Send(ctx, req)
	if resp != nil {
		// The sender's own jar takes the cookies that are set, but knows nothing of these.
		s.jar.Store(to, slices.DeleteFunc(slices.Clone(resp.Header["Set-Cookie"]), func(line string) bool { return !isDeletion(line) }))
	}
	return resp, err
}

func isDeletion(setCookie string) bool {
	c, err := http.ParseSetCookie(setCookie)
	return err == nil && (c.MaxAge < 0 || c.MaxAge == 0 && !c.Expires.IsZero() && c.Expires.Before(time.Now()))
}

func (s *fileSender) load() error {
	data, err := os.ReadFile(s.path)
	if err != nil {
		return err
	}
	if data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data); err != nil {
		return fmt.Errorf("%s: %w", s.path, err)
	}
	found := false
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)), "\n") {
		line = strings.TrimPrefix(strings.TrimFunc(line, isBlank), "#HttpOnly_")
		if line == "" || line[0] == '#' || strings.HasPrefix(line, "```") {
			continue
		}
		c, err := parseLine(line)
		if err != nil {
			return fmt.Errorf("%s:%d: %w", s.path, i+1, err)
		}
		found = true
		if c.Expires.IsZero() || c.Expires.After(time.Now()) {
			s.jar.Set(c)
		} else {
			c.Expires = time.Time{}
			s.expired.Set(c)
		}
	}
	if !found {
		return fmt.Errorf("%s holds no cookies", s.path)
	}
	return nil
}

func isBlank(r rune) bool { return r <= ' ' || r == '\u00a0' || r == '\ufeff' }

var spaces = lazy.Regexp(`\s+`)

// columnsOf splits a line at its tabs, or at the spaces that pasting has made of
// them. The last column, the value, may be missing.
func columnsOf(line string) []string {
	columns := strings.Split(line, "\t")
	if len(columns) < 6 {
		columns = spaces().Split(line, 7)
	}
	if len(columns) == 6 {
		columns = append(columns, "")
	}
	for i := range columns {
		columns[i] = strings.TrimFunc(columns[i], isBlank)
	}
	return columns
}

var errLine = errors.New("this is not a line of a cookies.txt, which has a domain, TRUE or FALSE, a path, TRUE or FALSE, " +
	"an expiry, a name and a value; export the cookies in the Netscape format")

func parseLine(line string) (cookies.Visible, error) {
	columns := columnsOf(line)
	if len(columns) != 7 {
		return cookies.Visible{}, errLine
	}
	c := cookies.Visible{Path: columns[2], Name: columns[5], Value: columns[6]}
	site, badSite := weburl.Parse("http://" + strings.TrimPrefix(columns[0], ".")) // wget writes the port too
	withSubdomains, badFlag := strconv.ParseBool(columns[1])
	secure, badSecure := strconv.ParseBool(columns[3])
	seconds, badTime := strconv.ParseFloat(cmp.Or(columns[4], "0"), 64)
	pair := c.Name + c.Value
	if cmp.Or(badSite, badFlag, badSecure, badTime) != nil || !strings.HasPrefix(c.Path, "/") ||
		!httpguts.ValidHeaderFieldValue(pair) || strings.Contains(pair, ";") {
		return cookies.Visible{}, errLine
	}
	c.Domain, c.Secure = site.Hostname(), secure
	if withSubdomains {
		c.Domain = "." + c.Domain
	}
	// Zero is a session's cookie. So are times too large to be seconds.
	if seconds > 0 && seconds < 1e11 {
		c.Expires = time.Unix(int64(seconds), 0)
	}
	return c, nil
}
