package dom

import (
	"slices"
	"strings"
	"sync"
	"unicode"
)

// Plain returns the words of a text in lower case, with one space between
// them and no punctuation.
func Plain(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsMark(r) && !unicode.IsDigit(r)
	}), " ")
}

// Phrases is a list of things that a page may say. Its methods take [Plain] text.
type Phrases struct{ list func() []string }

// NewPhrases takes phrases between commas. They are split on first use.
func NewPhrases(list string) Phrases {
	return Phrases{sync.OnceValue(func() []string {
		phrases := strings.Split(list, ",")
		for i, phrase := range phrases {
			phrases[i] = Plain(phrase)
		}
		return phrases
	})}
}

// Is reports whether the text is one of the phrases.
func (p Phrases) Is(text string) bool { return slices.Contains(p.list(), text) }

// In reports whether the text holds one of the phrases as whole words.
func (p Phrases) In(text string) bool {
	for _, phrase := range p.list() {
		if !strings.Contains(text, phrase) {
			continue
		}
		if strings.Contains(" "+text+" ", " "+phrase+" ") || strings.ContainsFunc(phrase, IsUnspaced) {
			return true
		}
	}
	return false
}

// IsUnspaced reports whether r is of a script that does not set all words apart.
func IsUnspaced(r rune) bool {
	return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai)
}
