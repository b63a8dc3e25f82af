// Package robots reads robots.txt files, by RFC 9309.
package robots

import (
	"bytes"
	"cmp"
	"iter"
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

	byName [][]rule // in each list, the first that matches decides
}

type rule struct {
	parts    []string // the pattern, split at its wildcards
	anchored bool     // it ended in "$"
	length   int
	allow    bool
}

// Parse reads the groups that name the crawler in one of its User-Agent headers,
// such as "trawl" in "trawl/1.0", or if there are none, those for "*". Where the
// file knows it by several names, it must keep to the rules for each. Parse skips
// what it cannot read.
func Parse(body []byte, agents ...string) *Rules {
	if len(body) > MaxSize {
		body = body[:bytes.LastIndexAny(body[:MaxSize+1], "\r\n")+1]
	}
	// Even part of a byte order mark is dropped.
	text := string(body)
	for _, b := range []string{"\xEF", "\xBB", "\xBF"} {
		text = strings.TrimPrefix(text, b)
	}
	all := &Rules{}
	for key, value := range records(text) {
		if (key == "sitemap" || key == "site-map") && value != "" {
			all.Sitemaps = append(all.Sitemaps, strings.Clone(value))
		}
	}
	for _, agent := range agents {
		all.addGroups(text, agentName(agent))
	}
	if len(all.byName) == 0 {
		all.addGroups(text, "*")
	}
	return all
}

// addGroups adds the groups for a name, if there are any.
//
// Only a rule ends a group's list of names (RFC 9309, section 2.2.4). Crawl-delay
// is no part of the RFC, and is taken as its writer meant it: for the names
// since the last Crawl-delay before them.
func (r *Rules) addGroups(text, name string) {
	var (
		rules                  []rule
		named                  bool
		rulesApply, delayApply bool
		afterRule, afterDelay  bool
	)
	for key, value := range records(text) {
		switch key {
		case "user-agent", "useragent":
			ours := names(value, name)
			named = named || ours
			rulesApply = ours || rulesApply && !afterRule
			delayApply = ours || delayApply && !afterRule && !afterDelay
			afterRule, afterDelay = false, false
		case "allow", "disallow":
			afterRule = true
			if rulesApply && value != "" {
				rules = append(rules, newRule(value, key == "allow"))
			}
		case "crawl-delay":
			afterDelay = true
			if delayApply {
				r.Delay = max(r.Delay, parseDelay(value))
			}
		}
	}
	if named {
		slices.SortFunc(rules, func(a, b rule) int { return cmp.Compare(b.rank(), a.rank()) })
		r.byName = append(r.byName, rules)
	}
}

// records yields each line's key and value.
func records(text string) iter.Seq2[string, string] {
	return func(yield func(key, value string) bool) {
		for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
			if !yield(splitLine(line)) {
				return
			}
		}
	}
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

func parseDelay(value string) time.Duration {
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds, maxDelay.Seconds()) * float64(time.Second))
	}
	return 0
}

func newRule(value string, allow bool) rule {
	// The copy lets go of the file, most of which may be for other crawlers.
	value = weburl.NormalEscapes(strings.Clone(value))
	pattern, anchored := strings.CutSuffix(value, "$")
	parts := strings.Split(pattern, "*")
	for i, part := range parts {
		parts[i] = literal(part)
	}
	return rule{parts, anchored, len(value), allow}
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
	if r == nil || len(r.byName) == 0 || requestURI == "/robots.txt" {
		return true
	}
	uri := literal(weburl.NormalEscapes(requestURI))
	return !slices.ContainsFunc(r.byName, func(rules []rule) bool { return forbid(rules, uri) })
}

func forbid(rules []rule, uri string) bool {
	for i := range rules {
		if rules[i].matches(uri) {
			return !rules[i].allow
		}
	}
	return false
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
