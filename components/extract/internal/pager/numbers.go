package pager

import (
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/net/html"

	"github.com/trawl/trawl/components/extract/internal/dom"
)

// A numeral is one number of a row such as "1 2 3 … 9".
type numeral struct {
	value int
	text  *html.Node
	link  *html.Node // nil if it is plain text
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
			word = strings.TrimLeft(last, " [\u00a0")
		}
	}
	if word != "" && len(word) <= 5 && unicode.IsDigit(rune(word[0])) {
		if value, err := strconv.Atoi(word); err == nil {
			s.addNumeral(numeral{value, text, link})
			return
		}
	}
	if !isForScreenReaders(text.Parent) {
		s.endRow()
	}
}

func isForScreenReaders(n *html.Node) bool {
	class := dom.Attr(n, "class")
	return strings.Contains(class, "sr-only") || strings.Contains(class, "hidden") || strings.Contains(class, "screen-reader") ||
		strings.Contains(class, "invisible") || class == "label"
}

func (s *search) addNumeral(n numeral) {
	if len(s.row) > 0 && n.value <= s.row[len(s.row)-1].value {
		s.endRow()
	}
	s.row = append(s.row, n)
}

// endRow credits the link after the row's current page, and rules out those before it.
func (s *search) endRow() {
	row := s.row
	s.row = s.row[:0]
	if len(row) < 2 {
		return
	}
	current, known := s.currentIn(row)
	for _, n := range row {
		if n.link == nil {
			continue
		}
		c := s.candidateFor(n.link)
		switch {
		case c == nil || c.place.inWidget && !c.isNamed:
		case !known:
			if c.follows && (c.isOffset && n.value == 2 && s.page.number <= 0 || c.number == n.value) {
				s.credit(c, numbered, 2)
			}
		case !c.place.inPager && !c.isNamed && !c.follows && c.path != s.page.path:
		case n.value == current+1:
			s.credit(c, numbered, 4)
		case c.place.inPager || c.listing == s.page.listing:
			s.credit(c, otherNumber, -3)
		}
	}
}

// currentIn returns the number that a row shows to be the page's own: the one
// that is marked so, or else the one that leads nowhere.
func (s *search) currentIn(row []numeral) (current int, known bool) {
	var marked, idle []int
	for _, n := range row {
		if isMarkedCurrent(n.text) {
			marked = append(marked, n.value)
		}
		if n.link == nil || s.candidateFor(n.link) == nil {
			idle = append(idle, n.value)
		}
	}
	switch {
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
		if state := dom.Attr(n, "aria-current"); state != "" && state != "false" || dom.NamesOf(n).Has(currentNames...) {
			return true
		}
	}
	return false
}
