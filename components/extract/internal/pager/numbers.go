package pager

import (
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"

	"github.com/trawl/trawl/components/extract/internal/dom"
	"github.com/trawl/trawl/internal/markup/readable"
)

// A numeral is one number of a row such as "1 2 3 … 9", or one range of "1-10 11-20".
type numeral struct {
	first, last int
	text        *html.Node
	link        *html.Node // nil if it is plain text
}

// readText adds a text node to the row of numbers being read, or ends the row.
func (s *search) readText(text, link *html.Node) {
	word := strings.TrimFunc(text.Data, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if word == "" {
		return
	}
	if link == nil && len(word) < maxLabel {
		if _, last, found := strings.Cut(word, ":"); found { // as in "Pages: 1"
			s.endRow()
			word = last
		}
	}
	first, last, ok := readNumeral(word)
	switch {
	case ok:
		s.addNumeral(numeral{first, last, text, link})
	case len(s.row) > 0 && !mayBeUnseen(text.Parent) && !isAboutPages(word):
		s.endRow()
	}
}

// readNumeral reads "2", "Page 2" or "11 - 20", in the digits of any script.
func readNumeral(text string) (first, last int, ok bool) {
	if len(text) > maxNumeral || !strings.ContainsFunc(text, unicode.IsDigit) || !isAboutPages(text) {
		return 0, 0, false
	}
	numbers := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsDigit(r) })
	first, last = valueOf(numbers[0]), valueOf(numbers[len(numbers)-1])
	isRange := len(numbers) == 2 && first < last && strings.ContainsAny(text, "-–")
	return first, last, len(numbers) == 1 || isRange
}

const maxNumeral = 40 // bytes

func valueOf(number string) (value int) {
	for _, digit := range number {
		// Unicode sets each script's digits in a row, from 0 to 9.
		zero := digit
		for unicode.IsDigit(zero - 1) {
			zero--
		}
		value = min(10*value+int(digit-zero)%10, math.MaxInt32/10)
	}
	return value
}

// mayBeUnseen reports whether an element's words, such as "(current)", may stand within
// a row of numbers without being drawn. Unlike [readable.IsForScreenReaders] it takes
// any hint, since a wrong yes only lets the row go on.
func mayBeUnseen(n *html.Node) bool {
	class := readable.Attr(n, "class")
	return class == "label" || dom.ContainsAny(class, "sr-only", "screen-reader", "hidden", "invisible")
}

func (s *search) addNumeral(n numeral) {
	if len(s.row) > 0 && n.first <= s.row[len(s.row)-1].last {
		s.endRow()
	}
	s.row = append(s.row, n)
}

// endRow credits the link after the row's current page, and rules out those before it.
func (s *search) endRow() {
	row := s.row
	s.row = s.row[:0]
	if len(row) == 0 {
		return
	}
	current, known := s.currentIn(row)
	isPager := s.looksLikePager(row)
	for _, n := range row {
		if n.link == nil {
			continue
		}
		c := s.candidateFor(n.link)
		switch {
		case c == nil || !c.isNamed && (c.place.inWidget || c.place.inFilter && !c.place.inPager):
		case !known:
			isSecond := c.isOffset && n.first == 2 && s.page.number <= 0
			if c.follows && (isSecond || c.number == n.first) && (len(row) > 1 || c.isNamed) {
				s.credit(c, numbered, 2)
			}
		case !isPager && !c.place.inPager && !c.isNamed && !c.follows && c.path != s.page.path:
		case n.first == current+1:
			s.credit(c, numbered, 4)
		case c.place.inPager || c.listing == s.page.listing:
			s.credit(c, otherNumber, -3)
		}
	}
}

// looksLikePager reports whether a row counts up from 1, with links that differ
// only in their digits. So does a calendar, but to the end of a month.
func (s *search) looksLikePager(row []numeral) bool {
	if len(row) < 3 || row[0].first != 1 || len(row) >= 28 && len(row) <= 31 {
		return false
	}
	patterns := map[string]int{}
	for _, n := range row {
		if n.link != nil && s.candidateFor(n.link) != nil {
			patterns[s.candidateFor(n.link).pattern()]++
		}
	}
	return len(patterns) > 0 && slices.Max(slices.Collect(maps.Values(patterns))) >= max(len(row)-2, 2)
}

// currentIn returns the number that a row shows to be the page's own: the one
// that is marked so, or else the one that leads nowhere.
func (s *search) currentIn(row []numeral) (current int, known bool) {
	var marked, idle []int
	for _, n := range row {
		if isMarkedCurrent(n.text) {
			marked = append(marked, n.last)
		}
		if n.link == nil || s.candidateFor(n.link) == nil {
			idle = append(idle, n.last)
		}
	}
	switch {
	case len(row) == 1:
	case len(marked) == 1:
		return marked[0], true
	case len(idle) == 1:
		return idle[0], true
	}
	return 0, false
}

func isMarkedCurrent(text *html.Node) bool {
	const levels = 3 // as in li > a > span
	for n, i := text.Parent, 0; n != nil && i < levels; n, i = n.Parent, i+1 {
		if state := readable.Attr(n, "aria-current"); state != "" && state != "false" || dom.NamesOf(n).Has(currentNames...) {
			return true
		}
	}
	return false
}
