package readable

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Apart is Unicode's invisible separator. In a [NumberText] it stands between digits
// that may or may not be one number.
const Apart = "\u2063"

const digits = "0123456789"

var (
	raised  = []rune("⁰¹²³⁴⁵⁶⁷⁸⁹")
	lowered = []rune("₀₁₂₃₄₅₆₇₈₉")
)

// writeSetOffDigits writes the digits that start a text node, if in plain text
// they would run into the number before them. It returns the rest of the text.
func (w *writer) writeSetOffDigits(n *html.Node) (rest string) {
	if len(w.buf) == 0 || n.Data == "" || 'A' <= n.Data[0] && n.Data[0] <= 'z' {
		return n.Data
	}
	if currency, cents, ok := cutCurrencyAndCents(n.Data); ok && w.forNumber && w.gap == 0 && isDigit(w.buf[len(w.buf)-1]) && w.markupOf(n).sup {
		w.word(respell("", cents, raised) + " " + currency)
		return ""
	}
	sign, lead, rest := cutDigits(n.Data)
	if lead == "" {
		return n.Data
	}
	joins := w.gap == 0 && sign == "" && isDigit(w.buf[len(w.buf)-1]) && isDigit(n.Data[0])
	follows := w.gap != '\n' && endsInNumber(w.buf)
	switch m := w.markupOf(n); {
	case m.sup && m.link && follows: // a footnote
		w.word("[" + sign + lead + "]")
	case m.sup && (follows || w.gap == 0 && isSquareOrCube(w.buf, n.Data)):
		w.word(respell(sign, lead, raised))
	case m.sub && follows && sign == "":
		w.word(respell("", lead, lowered))
	case !w.forNumber || len(lead) != 2 || sign != "":
		return n.Data
	case m.cents && follows, m.small && joins:
		w.word(respell("", lead, raised))
	case joins:
		w.word(Apart + lead)
	default:
		return n.Data
	}
	return rest
}

// cutCurrencyAndCents takes apart a text such as €99, which French shops raise after a price's euros.
func cutCurrencyAndCents(text string) (currency, cents string, ok bool) {
	first, size := utf8.DecodeRuneInString(text)
	currency, cents = text[:size], strings.TrimSpace(text[size:])
	return currency, cents, unicode.Is(unicode.Sc, first) && len(cents) == 2 && strings.Trim(cents, digits) == ""
}

// cutDigits cuts the whole number, signed or not, that text starts with.
func cutDigits(text string) (sign, lead, rest string) {
	text = strings.TrimLeft(text, " \t\n")
	for _, minus := range [...]string{"-", "−"} {
		if unsigned, ok := strings.CutPrefix(text, minus); ok {
			sign, text = minus, unsigned
		}
	}
	if text == "" || !isDigit(text[0]) {
		return "", "", ""
	}
	rest = strings.TrimLeft(text, digits)
	return sign, text[:len(text)-len(rest)], rest
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// endsInNumber also allows a decimal mark or a currency after the last digit.
func endsInNumber(text []byte) bool {
	if last, size := utf8.DecodeLastRune(text); last == '.' || last == ',' || unicode.Is(unicode.Sc, last) {
		text = text[:len(text)-size]
	}
	return len(text) > 0 && isDigit(text[len(text)-1])
}

// isSquareOrCube reports whether a superscript is the power of a unit of length.
func isSquareOrCube(before []byte, superscript string) bool {
	word := before[len(bytes.TrimRightFunc(before, unicode.IsLetter)):]
	switch string(word) {
	case "m", "mm", "cm", "dm", "km", "ft", "in", "yd", "mi", "м", "км":
		return superscript == "2" || superscript == "3"
	}
	return false
}

// digitMarkup is what the inline elements around a text say of its digits.
type digitMarkup struct{ sup, sub, link, small, cents bool }

// markupOf looks only at the elements that begin with the text, so that a number
// that is raised as a whole is read as any other.
func (w *writer) markupOf(n *html.Node) (m digitMarkup) {
	for startsParent(n) && n.Parent != w.top && !IsBlock(n.Parent) {
		n = n.Parent
		m.sup = m.sup || n.DataAtom == atom.Sup
		m.sub = m.sub || n.DataAtom == atom.Sub
		m.small = m.small || n.DataAtom == atom.Small || strings.Contains(Attr(n, "style"), "vertical-align")
		m.link = m.link || n.DataAtom == atom.A
		m.cents = m.cents || w.forNumber && marksCents(n)
	}
	return m
}

func startsParent(n *html.Node) bool {
	before := n.PrevSibling
	if before != nil && before.Type == html.TextNode && strings.TrimSpace(before.Data) == "" {
		before = before.PrevSibling
	}
	return before == nil && n.Parent != nil
}

func marksCents(n *html.Node) bool {
	class := strings.ToLower(Attr(n, "class"))
	for word := range strings.FieldsFuncSeq(class, func(r rune) bool { return !unicode.IsLetter(r) }) {
		switch word {
		case "cent", "cents", "centavos", "pence", "decimal", "decimals", "fraction", "mantissa", "sup", "superscript":
			return true
		}
	}
	return false
}

func respell(sign, number string, forms []rune) string {
	if sign != "" {
		sign = "⁻"
	}
	return sign + strings.Map(func(r rune) rune { return forms[r-'0'] }, number)
}
