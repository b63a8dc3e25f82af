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
		case "class":
			for class := range strings.FieldsSeq(a.Val) {
				if isStruckClass(class) {
					return true
				}
			}
		}
	}
	return false
}

var (
	struckClasses = []string{"was", "old", "rrp", "msrp", "strike", "strikethrough", "strike-through", "crossed-out"}
	formerWords   = []string{"old", "was", "compare", "original", "previous", "before", "former", "rrp", "msrp", "strike", "strikethrough", "crossed"}
	// wrapperWords make a class speak of what its element holds, as has-old-price does.
	wrapperWords = []string{"has", "with", "no", "without"}
)

func isStruckClass(class string) bool {
	if slices.Contains(struckClasses, class) || strings.HasSuffix(class, "line-through") && !strings.Contains(class, ":") {
		return true
	}
	if !strings.Contains(class, "rice") {
		return false
	}
	before, after, _ := strings.Cut(strings.ToLower(class), "price")
	words := strings.FieldsFunc(before+" "+after, func(r rune) bool { return !unicode.IsLetter(r) })
	isAmong := func(list []string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(list, word) })
	}
	return len(before) < len(class) && isAmong(formerWords) && !isAmong(wrapperWords)
}

// StandingNumberText is [NumberText] without footnotes and what is struck out, if
// that leaves a bare amount, as it does of a price on sale.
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
