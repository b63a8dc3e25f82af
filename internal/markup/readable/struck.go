package readable

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
)

// IsStruck reports whether an element, or one around it, strikes its text out.
func IsStruck(n *html.Node) bool {
	for ; n != nil; n = n.Parent {
		if StrikesOut(n) {
			return true
		}
	}
	return false
}

// StrikesOut reports whether an element's own markup draws a line through its text.
// Style sheets are not read, so a class such as old-price is taken to do that.
func StrikesOut(n *html.Node) bool {
	if n.Data == "del" || n.Data == "s" || n.Data == "strike" {
		return n.Type == html.ElementNode
	}
	for _, a := range n.Attr {
		switch a.Key {
		case "style":
			if strings.Contains(a.Val, "line-through") {
				return true
			}
		case "class", "data-testid", "data-test", "data-hook":
			for name := range strings.FieldsSeq(a.Val) {
				if isStruckName(strings.ToLower(name)) {
					return true
				}
			}
		default:
			if a.Val == "true" && strings.Contains(a.Key, "strike") {
				return true
			}
		}
	}
	return false
}

var (
	struckNames = []string{"was", "old", "rrp", "msrp", "uvp", "strike", "strikethrough", "strike-through", "crossed-out"}
	priceWords  = []string{"price", "prix", "preis", "precio", "prezzo", "prijs"}
	// formerWords mark a former price where they stand with one of priceWords.
	formerWords = []string{
		"old", "was", "compare", "original", "previous", "before", "former", "rrp", "msrp", "strike", "strikethrough", "crossed",
		"barre", "ancien", "streich", "alter", "uvp", "anterior", "tachado", "barrato", "oude",
	}
	// wrapperWords make a name speak of what its element holds, as has-old-price does.
	wrapperWords = []string{"has", "with", "no", "without"}
)

// isStruckName reports whether a class or the like, in lower case, marks a former price.
func isStruckName(name string) bool {
	if slices.Contains(struckNames, name) || strings.HasSuffix(name, "line-through") && !strings.Contains(name, ":") {
		return true
	}
	if !strings.Contains(name, "pr") {
		return false
	}
	for _, price := range priceWords {
		before, after, found := strings.Cut(name, price)
		if !found {
			continue
		}
		words := strings.FieldsFunc(before+" "+after, func(r rune) bool { return !unicode.IsLetter(r) })
		isAmong := func(list []string) bool {
			return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(list, word) })
		}
		return (isAmong(formerWords) || strings.Trim(before, "-_") == "list") && !isAmong(wrapperWords)
	}
	return false
}

// IsForScreenReaders reports whether an element has one of the usual classes for text that is not drawn.
func IsForScreenReaders(n *html.Node) bool {
	for class := range strings.FieldsSeq(attr(n, "class")) {
		if class == "sr-only" || strings.HasSuffix(class, "visually-hidden") || class == "visuallyhidden" || strings.Contains(class, "screen-reader") {
			return true
		}
	}
	return false
}

// StandingNumberText is [NumberText] without footnotes, what is struck out and what is
// only read aloud, if that leaves a bare amount, as it does of a price on sale.
func StandingNumberText(n *html.Node) string {
	const longestCurrency = 3 // in letters
	if only := n.FirstChild; only == nil || only == n.LastChild && only.Type == html.TextNode {
		return NumberText(n)
	}
	standing := text(n, writer{blockGap: ' ', forNumber: true, standing: true})
	letters := 0
	for _, r := range standing {
		if unicode.IsLetter(r) {
			letters++
		}
	}
	if letters <= longestCurrency && strings.ContainsAny(standing, digits) && !strings.Contains(standing, "%") {
		return standing
	}
	return NumberText(n)
}

func isFootnote(n *html.Node) bool {
	return n.Data == "sup" && n.FirstChild != nil && n.FirstChild.Data == "a"
}
