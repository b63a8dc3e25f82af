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
