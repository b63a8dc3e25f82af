package readable

import (
	"strings"
	"unicode"

	"golang.org/x/net/html"
)

// AmountText is [NumberText] without what is struck out and without footnotes, if that
// leaves a bare amount, as it does of a price on sale.
func AmountText(n *html.Node) string {
	whole := NumberText(n)
	for d := range n.Descendants() {
		if d.Type != html.ElementNode || !StrikesOut(d) && !isFootnote(d) {
			continue
		}
		rest := text(n, writer{blockGap: ' ', forNumber: true, amountOnly: true})
		// Beside a struck price, a number with no currency is a count, and one with a minus a discount.
		if isBareAmount(rest) && hasCurrency(rest) == hasCurrency(whole) && (isFootnote(d) || !strings.ContainsAny(rest, "-−")) {
			return rest
		}
		break
	}
	return whole
}

// isBesideAmount reports whether [AmountText] leaves an element out. Words that are only
// read aloud, such as "Original price:", go with what is struck out.
func isBesideAmount(n *html.Node) bool {
	return StrikesOut(n) || isFootnote(n) || IsForScreenReaders(n) && strings.ContainsFunc(Text(n), unicode.IsLetter)
}

func isFootnote(n *html.Node) bool {
	return n.Data == "sup" && n.FirstChild != nil && n.FirstChild.Data == "a"
}

// isBareAmount reports whether a text has digits, and no more letters than a currency's code.
func isBareAmount(text string) bool {
	const longestCode = 3
	letters := 0
	for _, r := range text {
		if unicode.IsLetter(r) {
			letters++
		}
	}
	return letters <= longestCode && strings.ContainsAny(text, digits) && !strings.Contains(text, "%")
}

func hasCurrency(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return unicode.Is(unicode.Sc, r) })
}
