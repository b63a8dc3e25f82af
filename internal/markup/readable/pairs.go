package readable

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A Pair is a name and its value, as in a list of specifications.
type Pair struct{ Name, Value string }

// Pairs returns the pairs of the description lists and two-column tables that n
// is or holds. Several descriptions of one term are joined by commas. Header
// rows, titles and rows of other widths are left out.
func Pairs(n *html.Node) []Pair { return appendPairs(nil, n) }

func appendPairs(pairs []Pair, n *html.Node) []Pair {
	switch n.DataAtom {
	case atom.Dl:
		return appendTerms(pairs, n)
	case atom.Tr:
		if row := rowPairs(n); row != nil {
			return append(pairs, row...)
		}
	}
	for c := range n.ChildNodes() {
		if isShown(c) && c.DataAtom != atom.Thead {
			pairs = appendPairs(pairs, c)
		}
	}
	return pairs
}

func isShown(n *html.Node) bool { return n.Type == html.ElementNode && !IsUnread(n) && !IsHidden(n) }

func pairName(n *html.Node) string { return strings.TrimRight(Text(n), ":： ") }

// rowPairs reads a row of two cells, or one in which th and td take turns.
func rowPairs(tr *html.Node) (pairs []Pair) {
	cells := slices.DeleteFunc(slices.Collect(tr.ChildNodes()), func(c *html.Node) bool { return !isShown(c) })
	if len(cells)%2 != 0 {
		return nil
	}
	for pair := range slices.Chunk(cells, 2) {
		if pair[1].DataAtom != atom.Td || len(cells) > 2 && pair[0].DataAtom != atom.Th {
			return nil
		}
		if name := pairName(pair[0]); name != "" {
			pairs = append(pairs, Pair{name, Text(pair[1])})
		}
	}
	return pairs
}

// appendTerms reads a dl, or one of the divs that may group its terms.
func appendTerms(pairs []Pair, list *html.Node) []Pair {
	var names, values []string
	endGroup := func() {
		value := strings.Join(values, ", ")
		for _, name := range names {
			pairs = append(pairs, Pair{name, value})
		}
		names, values = nil, nil
	}
	for c := range list.ChildNodes() {
		switch {
		case !isShown(c):
		case c.DataAtom == atom.Dd:
			values = append(values, Text(c))
		case c.DataAtom != atom.Dt:
			if values != nil {
				endGroup()
			}
			pairs = appendTerms(pairs, c)
		case values != nil || len(names) == maxTerms:
			endGroup()
			fallthrough
		default:
			names = append(names, pairName(c))
		}
	}
	endGroup()
	return pairs
}

// maxTerms bounds the terms that share a description, which is written once for each.
const maxTerms = 16
