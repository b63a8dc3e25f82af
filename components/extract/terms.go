package extract

import (
	"errors"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/extract/internal/dom"
	"github.com/trawl/trawl/internal/markup/readable"
)

func visibleText(_ *components.Response, doc *html.Node) (any, error) {
	return readable.Lines(dom.First(doc, atom.Body)), nil
}

func count(term string) (Func, error) {
	return occurrences(term, func(n int64) any { return n })
}

func contains(term string) (Func, error) {
	return occurrences(term, func(n int64) any { return n > 0 })
}

// occurrences makes a field of how often term stands in the visible text as
// whole words. A * at either end lets the word go on there.
func occurrences(term string, value func(int64) any) (Func, error) {
	term, openStart := strings.CutPrefix(caseless(readable.Fold(term)), "*")
	term, openEnd := strings.CutSuffix(term, "*")
	if term == "" {
		return nil, errors.New("give a word or a phrase to look for")
	}
	first, _ := utf8.DecodeRuneInString(term)
	last, _ := utf8.DecodeLastRuneInString(term)
	openStart, openEnd = openStart || !inWord(first), openEnd || !inWord(last)
	return dom.OnTree(func(_ *components.Response, doc *html.Node) (any, error) {
		text := caseless(readable.Text(dom.First(doc, atom.Body)))
		var n int64
		for at := 0; ; {
			i := strings.Index(text[at:], term)
			if i < 0 {
				return value(n), nil
			}
			at += i
			before, _ := utf8.DecodeLastRuneInString(text[:at])
			after, _ := utf8.DecodeRuneInString(text[at+len(term):])
			if (openStart || !inWord(before)) && (openEnd || !inWord(after)) {
				n++
				at += len(term)
			} else {
				at++
			}
		}
	}), nil
}

// caseless also makes the typographer's apostrophe the typist's.
func caseless(s string) string { return strings.ReplaceAll(strings.ToLower(s), "’", "'") }

// inWord reports whether r continues a word, in a script that spaces its words.
func inWord(r rune) bool {
	return (unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)) && r != 'ー' &&
		(r < utf8.RuneSelf || !dom.IsUnspaced(r))
}
