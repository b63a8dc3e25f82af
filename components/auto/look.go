package auto

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"

	"github.com/trawl/trawl/internal/markup/readable"
)

// A look describes where values stand and what they are like, in a way that a
// redesign leaves partly true.
type look struct {
	Tags []string `json:"tags"`
	// Context weighs the words that name the values: in the markup of their
	// elements and ancestors, and in the label or heading before them.
	Context map[string]int `json:"context"`
	Words   []string       `json:"words"`  // the commonest in the values
	Length  int            `json:"length"` // of a usual value
	// Form has the percentages of the values that start with a digit, have one,
	// end a sentence, start with a capital, are a price, and start as the first does.
	Form [6]int `json:"form"`
	// Nested is the percentage of the values that hold a list or paragraphs of their own.
	Nested int    `json:"nested,omitempty"`
	Header string `json:"header,omitempty"` // over their column of a table, squashed
	// IsStruck is set if most of the values are struck out, as former prices are.
	IsStruck bool `json:"is_struck,omitempty"`
	// IsSubject is set for a single value that says much the same as the page's heading.
	IsSubject bool `json:"is_subject,omitempty"`
}

const (
	fullWeight    = 10 // of a word in a look's context
	maxWords      = 24 // in each part of a look
	longestHeader = 60
)

// lookOf describes values, given their elements.
func lookOf(elements []*element, values []string) look {
	l := look{Tags: []string{elements[0].tag}, Context: map[string]int{}}
	l.addContext(elements[0], len(elements) > 1)
	l.Nested = 100 * count(elements, holdsSeveral) / len(elements)
	if header, _ := headerOver(elements[0]); len(header) <= longestHeader {
		l.Header = squash(header)
	}
	l.IsStruck = 2*count(elements, func(e *element) bool { return e.struck }) > len(elements)
	l.IsSubject = len(values) == 1 && elements[0].doc.isSubject(values[0])
	counts := map[string]int{}
	var lengths []int
	for _, value := range values {
		for _, word := range words(value) {
			counts[word]++
		}
		runes := []rune(cmp.Or(value, " "))
		first, last := runes[0], runes[len(runes)-1]
		forms := [6]bool{unicode.IsNumber(first), strings.ContainsFunc(value, unicode.IsNumber), strings.ContainsRune(".!?。", last), unicode.IsUpper(first), looksLikePrice(value), len(values) > 2 && firstWord(value) == firstWord(values[0]) && unicode.IsLetter(first)}
		for i, has := range forms {
			if has {
				l.Form[i] += 100
			}
		}
		lengths = append(lengths, len(runes))
	}
	for i := range l.Form {
		l.Form[i] /= len(values)
	}
	l.Length, l.Words = median(lengths), heaviest(counts)
	return l
}

// isSubject reports whether a value is much like the page's first heading that is no logo.
func (d *document) isSubject(value string) bool {
	if d.subject == nil {
		d.subject = map[string]bool{}
		if d.heading != nil {
			d.subject = letterPairs(d.heading.squashed())
		}
	}
	return overlap(d.subject, letterPairs(squash(value))) > 0.6
}

func holdsSeveral(e *element) bool {
	return e.is("ul", "ol") || count(e.firstElements()[1:], func(d *element) bool { return d.is("li", "p") && d.size() > 0 }) > 1
}

func firstWord(text string) string {
	word, _, _ := strings.Cut(text, " ")
	return word
}

// heaviest returns the first few keys, by falling weight.
func heaviest(weights map[string]int) []string {
	all := slices.SortedFunc(maps.Keys(weights), func(a, b string) int { return cmp.Or(weights[b]-weights[a], cmp.Compare(a, b)) })
	return all[:min(len(all), maxWords)]
}

// addContext adds the words around an element.
func (l *look) addContext(e *element, isList bool) {
	add := func(names []string, weight int) {
		for _, word := range names {
			if word = stem(word); len(word) > 1 && len(word) < 30 {
				l.Context[word] = max(l.Context[word], weight)
			}
		}
	}
	add(words(e.attr("rel")+" "+e.attr("property")+" "+e.attr("name")+" "+e.attr("aria-label")), fullWeight)
	weight := fullWeight
	for up := e; up.depth > 2 && weight > 1; up = up.parent {
		add(up.names(), weight)
		if up.parent.size() > up.size() {
			weight = weight * 7 / 10
		}
	}
	if label := textBefore(e.node); len(label) < 40 {
		add(words(label), fullWeight*7/10)
	}
	if m := markOf(e); m.kind == byUnit {
		add(words(m.wordsIn(e)), fullWeight)
	}
	if header, _ := headerOver(e); isCell(e) {
		add(words(header), fullWeight)
	}
	before := e.doc.elements[max(e.index-60, 0):e.index]
	for _, heading := range slices.Backward(before) {
		if isList && heading.isHeading() && heading.size() < 60 {
			add(words(heading.text()), fullWeight*7/10)
			break
		}
	}
}

// stem makes one word of a singular and its plural, and of most other forms.
func stem(word string) string {
	const most = 7
	runes := []rune(strings.TrimSuffix(word, "s"))
	return string(runes[:min(len(runes), most)])
}

// textBefore returns the last words that a reader meets before a node.
func textBefore(n *html.Node) string {
	for range 40 {
		if n.PrevSibling == nil {
			n = n.Parent
			if n == nil {
				break
			}
			continue
		}
		n = n.PrevSibling
		for n.LastChild != nil && !readable.IsUnread(n) {
			n = n.LastChild
		}
		if isWords(n) {
			return readable.Fold(n.Data)
		}
	}
	return ""
}

// trim keeps the look within its bounds.
func (l *look) trim() {
	kept := heaviest(l.Context)
	maps.DeleteFunc(l.Context, func(word string, _ int) bool { return !slices.Contains(kept, word) })
}

// rarity says, for each word that names an element of the page, how well it tells
// elements apart.
func (d *document) rarity() map[string]float64 {
	if d.rarities != nil {
		return d.rarities
	}
	kinds := map[string]map[string]bool{} // the different ways in which each word is used
	for _, e := range d.elements {
		for _, word := range e.names() {
			word = stem(word)
			if kinds[word] == nil {
				kinds[word] = map[string]bool{}
			}
			kinds[word][e.tag+e.attr("class")] = true
		}
	}
	d.rarities = map[string]float64{}
	for word, uses := range kinds {
		d.rarities[word] = 1 / math.Sqrt(1+float64(len(uses))/6)
	}
	return d.rarities
}

// sameContext says, from 0 to 1, how far a look on a page has the context of l.
func (l look) sameContext(other look, d *document) float64 {
	var shared, own, others float64
	for word, weight := range l.Context {
		rarity, onPage := d.rarity()[word]
		if !onPage {
			rarity = 0.4 // a word that the new design has dropped says little against any element
		}
		if other.Context[word] > 0 {
			rarity = cmp.Or(d.rarity()[word], 1)
		}
		own += math.Pow(rarity*float64(weight), 2)
		shared += rarity * rarity * float64(weight*other.Context[word])
	}
	for word, weight := range other.Context {
		rarity := cmp.Or(d.rarity()[word], 1)
		if l.Context[word] == 0 {
			rarity /= 2
		}
		others += math.Pow(rarity*float64(weight), 2)
	}
	return shared / math.Sqrt(max(own, 25)*max(others, 25))
}

// sameForm says, from 0 to 1, how alike two looks' values are written.
func (l look) sameForm(other look) float64 {
	likeness := math.Sqrt(float64(min(l.Length, other.Length)+5) / float64(max(l.Length, other.Length)+5))
	for i, share := range l.Form {
		gap := float64(share-other.Form[i]) / 100
		likeness *= 1 - 0.6*gap*gap
	}
	return likeness
}

func (l look) sameWords(other look) float64 { return overlap(setOf(l.Words), setOf(other.Words)) }
