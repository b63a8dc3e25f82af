package convert

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// apart stands between digits that the page's markup sets apart, as
// readable.NumberText writes it.
const apart = "\u2063"

// smallDigit returns the ASCII form of a raised or a lowered digit.
func smallDigit(r rune) (byte, bool) {
	switch {
	case r == '¹':
		return '1', true
	case r == '²' || r == '³':
		return byte('2' + r - '²'), true
	case r == '⁰' || '⁴' <= r && r <= '⁹':
		return byte('0' + r - '⁰'), true
	case '₀' <= r && r <= '₉':
		return byte('0' + r - '₀'), true
	}
	return 0, false
}

func isSmallDigit(r rune) bool {
	_, ok := smallDigit(r)
	return ok
}

// cutCents takes two raised or lowered digits off the text after a number. A
// decimal mark, a currency or a space may come first, and the currency is kept.
func cutCents(after string) (cents, rest string, marked bool) {
	if utf8.RuneCountInString(after) == len(after) {
		return "", after, false // it is all ASCII
	}
	var currency string
	rest = after
	switch first, size := utf8.DecodeRuneInString(rest); {
	case first == '.' || first == ',':
		rest, marked = rest[size:], true
	case isCurrency(first):
		currency, rest = rest[:size], rest[size:]
	}
	rest = strings.TrimLeftFunc(rest, unicode.IsSpace)
	for rest != "" {
		r, size := utf8.DecodeRuneInString(rest)
		digit, ok := smallDigit(r)
		if !ok {
			break
		}
		cents, rest = cents+string(rune(digit)), rest[size:]
	}
	if len(cents) != 2 {
		return "", after, false
	}
	return cents, currency + rest, marked
}

// mayBeNoCents reports whether digits raised after a number that is not known to
// be money may well be a footnote or a power.
func mayBeNoCents(numeral, digits string) bool {
	footnote := "10" <= digits && digits < "25"
	power := (numeral == "2" || numeral == "10") && "10" <= digits && digits < "90"
	return footnote || power
}

// WithDigitsApart returns the part of text from start to end, with the digits next
// to it that markup set apart from it. A pattern for a number would stop at those.
func WithDigitsApart(text string, start, end int, withCents bool) string {
	if before, ok := strings.CutSuffix(text[:start], apart); ok {
		start = len(strings.TrimRightFunc(before, isDigit))
	}
	if after, ok := strings.CutPrefix(text[end:], apart); ok {
		end = len(text) - len(strings.TrimLeftFunc(after, isDigit))
	} else if cents, _, _ := cutCents(text[end:]); cents != "" && withCents {
		end += strings.IndexFunc(text[end:], isSmallDigit)
		end = len(text) - len(strings.TrimLeftFunc(text[end:], isSmallDigit))
	}
	return text[start:end]
}

// withCents returns the numeral with any cents that are raised after it, and the
// decimal mark to read it by. It reports false if digits that the page sets
// apart may be something else.
func (n numeral) withCents(f Format) (_ numeral, decimal rune, ok bool) {
	cents, after, marked := cutCents(n.after)
	if cents == "" {
		return n, f.Decimal, !strings.HasPrefix(after, apart)
	}
	wider := n.inContext(f)
	_, widerAfter, _ := cutCents(wider.after)
	if !marked && !priced(wider.before, widerAfter) && mayBeNoCents(n.digits, cents) {
		return n, 0, false
	}
	decimal = '.'
	if strings.Contains(n.digits, ".") { // which can then only group digits
		decimal = ','
	}
	return numeral{n.before, n.digits + string(decimal) + cents, after}, decimal, true
}
