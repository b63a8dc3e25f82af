package auto

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/trawl/trawl/internal/lazy"
	"github.com/trawl/trawl/internal/markup/readable"
)

var (
	codeShape      = lazy.Regexp(`^[\w-]*\d[\w-]*$`)
	keyAtEnd       = lazy.Regexp(`(?:\pL+ ?[:=#]|/\pL+/) ?$`)
	extension      = lazy.Regexp(`^\.[a-z]{2,5}`)
	wordOrNumber   = lazy.Regexp(`^(?:[A-Za-z]{2}|\d[.,]?\d)`)
	digits         = lazy.Regexp(`\d+`)
	wordCharacters = lazy.Regexp(`\w+`)
)

// pattern returns the regular expression that cuts a value out of a place that
// has more, by what stands on each side of it. It returns "" if none does.
func (p place) pattern(value string) string {
	text := p.text()
	value = readable.Fold(value)
	if p.attr != "" && len(text) > 4*len(value)+100 {
		return ""
	}
	const mostTried = 4
	var fitting []string
	for _, at := range regexp.MustCompile("(?i)"+regexp.QuoteMeta(value)).FindAllStringIndex(text, mostTried) {
		if splitsWord(text, at[0]) || splitsWord(text, at[1]) {
			continue
		}
		for _, pattern := range patternsBetween(text[:at[0]], value, text[at[1]:]) {
			if m := regexp.MustCompile(pattern).FindStringSubmatch(text); m != nil && squash(m[1]) == squash(value) {
				fitting = append(fitting, pattern)
			}
		}
	}
	// A word of the field's name, as in "3 min" for mins, will be there on other pages too.
	if i := slices.IndexFunc(fitting, func(pattern string) bool { return isNamed(pattern, p.field) }); i >= 0 {
		return fitting[i]
	}
	return cmp.Or(fitting...)
}

// splitsWord reports whether a position is inside a number, such as 5.20, or an English word.
func splitsWord(text string, at int) bool {
	if at > 0 && wordOrNumber().MatchString(text[at-1:]) {
		return true
	}
	return at > 1 && strings.ContainsAny(text[at-1:at], ".,") && wordOrNumber().MatchString(text[at-2:])
}

// patternsBetween returns patterns for a value between two texts, starting with
// those that are likeliest to hold on other pages.
func patternsBetween(left, value, right string) (patterns []string) {
	const (
		number = "(" + firstNumber + ")"
		code   = `([\w-]+)` // such as a product's
	)
	before, after := "^", "$"
	key, words := strings.TrimSpace(keyAtEnd().FindString(left)), strings.Fields(left)
	if len(words) > 0 {
		before = literal(cmp.Or(key, words[len(words)-1])) + `\s*`
	}
	if words := strings.Fields(right); len(words) > 0 {
		after = `\s*` + literal(words[0])
	}
	// The part of an address before a value has the page's own name in it.
	isInPath := key == "" && strings.Contains(before, "/")
	if plainNumber().MatchString(value) && !isInPath {
		patterns = append(patterns, strings.TrimPrefix(before, "^")+number, number+strings.TrimSuffix(after, "$"))
	}
	if codeShape().MatchString(value) {
		if key != "" || left == "" {
			patterns = append(patterns, before+code)
		}
		if end, ok := endOfPath(right); ok && isInPath {
			// After a name, only the number of its parts tells where the code starts.
			patterns = append(patterns, code+end, "("+wordCharacters().ReplaceAllLiteralString(value, `\w+`)+")"+end)
		}
	}
	return append(patterns, before+"(.+?)"+after)
}

// endOfPath returns a pattern for the rest of an address, if that is no more than an extension.
func endOfPath(rest string) (pattern string, ok bool) {
	if ext := extension().FindString(rest); ext != "" {
		return regexp.QuoteMeta(ext), true
	}
	return `/?$`, rest == "" || rest == "/"
}

// literal matches a word, with any number in place of its numbers.
func literal(word string) string {
	return digits().ReplaceAllLiteralString(regexp.QuoteMeta(word), `\d+`)
}
