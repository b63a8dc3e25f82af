// Package convert reads numbers, truth values and dates as sites write them.
// It never guesses: a text that could mean two values is an error.
package convert

import (
	"fmt"
	"iter"
	"strings"
	"time"
	"unicode"
)

// A Format settles what a text alone leaves open. The zero value settles
// nothing.
type Format struct {
	Decimal rune   // the decimal mark, '.' or ','
	Layout  string // the layout of dates, as in package time
	Lang    string // the page's language tag, used where the others are unset

	// Approximate allows "1.2k", and "3 days ago", which is counted from Now.
	Approximate bool
	Now         time.Time

	Page    *Page  // whose prices may show the decimal mark; may be nil
	Context string // the text that a pattern cut the value from, which may name its currency
}

// locale returns the language and the region of f.Lang, in lower case.
func (f Format) locale() (lang, region string) {
	tags := strings.FieldsFunc(strings.ToLower(f.Lang), func(r rune) bool { return r == '-' || r == '_' || r == ' ' })
	if len(tags) == 0 {
		return "", ""
	}
	for _, t := range tags[1:] {
		if len(t) == 2 || t == "419" {
			return tags[0], t
		}
	}
	return tags[0], ""
}

// among reports whether word is one of the space-separated list.
func among(word, list string) bool {
	for w := range strings.SplitSeq(list, " ") {
		if w == word {
			return true
		}
	}
	return false
}

// dataLines yields the lines of a table, without its comments.
func dataLines(table string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for line := range strings.Lines(table) {
			if line[0] != '#' && !yield(strings.TrimSpace(line)) {
				return
			}
		}
	}
}

// refuse returns an error that quotes the start of s, then gives the cause.
func refuse(s, format string, args ...any) error {
	const most = 60
	if len(s) > most {
		s = strings.ToValidUTF8(s[:most], "") + "…"
	}
	return fmt.Errorf("%q %s", s, fmt.Sprintf(format, args...))
}

// Bool reads a yes or a no: a word of the main European languages, a digit or
// a check mark.
func Bool(s string) (bool, error) {
	word := strings.ToLower(strings.TrimFunc(s, func(r rune) bool {
		return unicode.IsSpace(r) || r == '.' || r == '!' || r == '\ufe0f'
	}))
	switch word {
	case "true", "t", "yes", "y", "on", "1", "ja", "oui", "sí", "si", "sì", "sim", "tak", "да", "✓", "✔", "✅", "☑":
		return true, nil
	case "false", "f", "no", "n", "off", "0", "nein", "non", "não", "nee", "nej", "nei", "nie", "нет", "✗", "✘", "❌", "☐":
		return false, nil
	}
	return false, refuse(s, "is neither yes nor no; keep the field as text, or capture the word with a pattern")
}
