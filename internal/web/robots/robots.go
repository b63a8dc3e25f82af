// Package robots reads robots.txt files, by RFC 9309.
package robots

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/trawl/trawl/internal/web/weburl"
)

// MaxSize is how much of a file is read. The rest is ignored, as is the line
// that the limit cuts.
const MaxSize = 512 << 10

// maxDelay keeps an absurd Crawl-delay from overflowing.
const maxDelay = 365 * 24 * time.Hour

// Rules are what one robots.txt says to one crawler. They are safe for
// concurrent use.
type Rules struct {
	Delay    time.Duration // the longest Crawl-delay addressed to the crawler
	Sitemaps []string      // as written

	rules []rule // the first that matches decides
}

type rule struct {
	parts    []string // the pattern, split at its wildcards
	anchored bool     // it ended in "$"
	length   int
	allow    bool
}

// Parse reads the groups that name agent's product token, such as "trawl" in
// "trawl/1.0", or if there are none, those for "*". It skips what it cannot read.
func Parse(body []byte, agent string) *Rules {
	if len(body) > MaxSize {
		body = body[:bytes.LastIndexAny(body[:MaxSize+1], "\r\n")+1]
	}
	agent = firstWord(agent)
	var (
		own, anyone       Rules
		sitemaps          []string
		forUs, forAnyone  bool // whom the current group addresses
		named, groupBegun bool
	)
	// Even part of a byte order mark is dropped.
	text := string(body)
	for _, b := range []string{"\xEF", "\xBB", "\xBF"} {
		text = strings.TrimPrefix(text, b)
	}
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		switch key, value := splitLine(line); key {
		case "sitemap", "site-map":
			if value != "" {
				sitemaps = append(sitemaps, strings.Clone(value))
			}
		case "user-agent", "useragent":
			if groupBegun {
				forUs, forAnyone, groupBegun = false, false, false
			}
			if firstWord(value) == "*" {
				forAnyone = true
			} else if token := productToken(value); token != "" && strings.EqualFold(token, agent) {
				forUs, named = true, true
			}
		case "allow", "disallow", "crawl-delay":
			groupBegun = true
			if forUs {
				own.add(key, value)
			} else if forAnyone {
				anyone.add(key, value)
			}
		}
	}
	if !named {
		own = anyone
	}
	own.Sitemaps = sitemaps
	slices.SortFunc(own.rules, func(a, b rule) int { return cmp.Compare(b.rank(), a.rank()) })
	return &own
}

// splitLine returns a line's key, in lower case, and its value. A missing colon
// is forgiven where the line is two words.
func splitLine(line string) (key, value string) {
	line, _, _ = strings.Cut(line, "#")
	key, value, ok := strings.Cut(line, ":")
	if !ok {
		words := strings.Fields(line)
		if len(words) != 2 {
			return "", ""
		}
		key, value = words[0], words[1]
	}
	return strings.ToLower(strings.Join(strings.Fields(key), "-")), strings.Trim(value, " \t")
}

// productToken returns the name that a User-agent line starts with. By the RFC
// it is made of letters, "-" and "_", so "trawl*" and "trawl1.0" name trawl.
func productToken(value string) string {
	rest := strings.TrimLeft(value, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-_")
	return value[:len(value)-len(rest)]
}

func firstWord(agent string) string {
	if end := strings.IndexAny(agent, "/ \t(;,"); end >= 0 {
		return agent[:end]
	}
	return agent
}

func (r *Rules) add(key, value string) {
	switch {
	case key == "crawl-delay":
		if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds > 0 {
			r.Delay = max(r.Delay, time.Duration(min(seconds, maxDelay.Seconds())*float64(time.Second)))
		}
	case value != "":
		// The copy lets go of the file, most of which may be for other crawlers.
		value = weburl.NormalEscapes(strings.Clone(value))
		pattern, anchored := strings.CutSuffix(value, "$")
		parts := strings.Split(pattern, "*")
		for i, part := range parts {
			parts[i] = literal(part)
		}
		r.rules = append(r.rules, rule{parts, anchored, len(value), key == "allow"})
	}
}

// literal decodes the characters that a pattern can only name by their escape,
// and the quote, which browsers escape in a query and people do not.
func literal(s string) string {
	if !strings.Contains(s, "%2") {
		return s
	}
	return strings.ReplaceAll(strings.ReplaceAll(strings.ReplaceAll(s, "%2A", "*"), "%24", "$"), "%27", "'")
}

// Allows reports whether the crawler may ask for a path with its query. A nil
// *Rules allows everything.
func (r *Rules) Allows(requestURI string) bool {
	if r == nil || len(r.rules) == 0 || requestURI == "/robots.txt" {
		return true
	}
	uri := literal(weburl.NormalEscapes(requestURI))
	for i := range r.rules {
		if r.rules[i].matches(uri) {
			return r.rules[i].allow
		}
	}
	return true
}

// rank is higher for a longer pattern, and for Allow among equals.
func (r *rule) rank() int {
	if r.allow {
		return 2*r.length + 1
	}
	return 2 * r.length
}

// matches never backtracks: the leftmost place for each part is always the best.
func (r *rule) matches(uri string) bool {
	uri, ok := strings.CutPrefix(uri, r.parts[0])
	if !ok {
		return false
	}
	rest := r.parts[1:]
	for i, part := range rest {
		if r.anchored && i == len(rest)-1 {
			return strings.HasSuffix(uri, part)
		}
		if _, uri, ok = strings.Cut(uri, part); !ok {
			return false
		}
	}
	return !r.anchored || uri == ""
}
