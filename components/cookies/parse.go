package cookies

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"
)

const (
	maxCookie   = 4096 // bytes of name and value
	maxAttr     = 1024
	maxLifetime = 400 * 24 * time.Hour
)

type cookie struct {
	name, value      string
	domain, path     string
	hostOnly, secure bool
	httpOnly         bool
	expires          time.Time // zero for a cookie that lasts as long as the jar
}

func (c *cookie) expired(now time.Time) bool { return !c.expires.IsZero() && !c.expires.After(now) }

func (c *cookie) size() int {
	const overhead = 200
	return overhead + len(c.name) + len(c.value) + len(c.domain) + len(c.path)
}

// parse reads a Set-Cookie line as RFC 6265 section 5.2 has a browser do: the
// value is kept byte for byte, quotes and all.
func parse(line string, now time.Time) (c cookie, ok bool) {
	if !httpguts.ValidHeaderFieldValue(line) {
		return c, false
	}
	pair, attrs, _ := strings.Cut(line, ";")
	name, value, named := strings.Cut(pair, "=")
	if !named {
		name, value = "", name
	}
	// Clones, so that the jar holds no more of the line than it counts.
	c.name, c.value = strings.Clone(trim(name)), strings.Clone(trim(value))
	hasMaxAge := false
	for attr := range strings.SplitSeq(attrs, ";") {
		key, value, _ := strings.Cut(attr, "=")
		value = trim(value)
		if len(value) > maxAttr {
			continue
		}
		switch strings.ToLower(trim(key)) {
		case "domain":
			c.domain = strings.ToLower(strings.TrimPrefix(value, "."))
		case "path":
			c.path = value
		case "secure":
			c.secure = true
		case "httponly":
			c.httpOnly = true
		case "max-age":
			if seconds, err := strconv.ParseInt(value, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
				c.expires, hasMaxAge = now.Add(min(time.Duration(seconds)*time.Second, maxLifetime)), true
			}
		case "expires":
			if date, ok := parseDate(value); ok && !hasMaxAge {
				c.expires = date
			}
		}
	}
	size := len(c.name) + len(c.value)
	return c, size > 0 && size <= maxCookie
}

func trim(s string) string { return strings.Trim(s, " \t") }

// parseDate finds a time, a day, a month and a year in any order and with any
// separators (RFC 6265 section 5.1.1).
func parseDate(text string) (time.Time, bool) {
	var clock time.Time
	day, month, year := -1, -1, -1
	for token := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool {
		return r != ':' && (r < '0' || r > '9') && (r < 'a' || r > 'z')
	}) {
		digits := len(token) - len(strings.TrimLeft(token, "0123456789"))
		n, _ := strconv.Atoi(token[:digits])
		switch {
		case strings.Contains(token, ":"):
			if clock.IsZero() {
				clock, _ = time.Parse("15:4:5", strings.TrimRight(token, "abcdefghijklmnopqrstuvwxyz"))
			}
		case day < 0 && digits >= 1 && digits <= 2:
			day = n
		case year < 0 && digits >= 2 && digits <= 4:
			year = n
		case month < 0 && digits == 0 && len(token) >= 3:
			if i := strings.Index("jan feb mar apr may jun jul aug sep oct nov dec", token[:3]); i >= 0 {
				month = i/4 + 1
			}
		}
	}
	if clock.IsZero() || day < 0 || month < 0 || year < 0 {
		return time.Time{}, false
	}
	if year < 70 {
		year += 2000
	} else if year < 100 {
		year += 1900
	}
	date := time.Date(year, time.Month(month), day, clock.Hour(), clock.Minute(), clock.Second(), 0, time.UTC)
	return date, date.Day() == day && year > 1600
}
