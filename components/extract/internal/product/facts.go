package product

import (
	"cmp"
	"strings"
	"unicode"

	"golang.org/x/net/html/atom"

	"github.com/trawl/trawl/components/extract/internal/dom"
	"github.com/trawl/trawl/internal/markup/readable"
)

// shownStock returns what the page says of stock nearest to the heading, and
// whether it has a working button to buy with.
func (p *page) shownStock() (stock Stock, canBuy bool) {
	const near = 3
	nearest, isLabelled := float64(near), false
	for i, t := range p.texts {
		distance := p.remoteness(t.in)
		if t.in.isAside || distance > near+1 {
			continue
		}
		words := p.plainAt(i)
		canBuy = canBuy || buyWords.In(words) && !isDisabled(t.in)
		said := stockSaid(words)
		if said == StockUnknown || distance >= nearest {
			continue
		}
		stock, nearest = said, distance
		label, _, _ := strings.Cut(t.words, ":")
		isLabelled = stockLabels.Is(p.plainAt(i-1)) || stockLabels.Is(dom.Plain(label))
		if answer := p.plainAt(i + 1); inStockWords.Is(words) && (answer == "0" || answer == "no") {
			stock, isLabelled = OutOfStock, true
		}
	}
	for _, e := range p.elements {
		name := e.node.DataAtom
		if name != atom.Input && name != atom.Button && name != atom.A || e.isAside || isDisabled(e) || p.remoteness(e) > near+1 {
			continue
		}
		label := dom.Plain(cmp.Or(readable.Attr(e.node, "alt"), readable.Attr(e.node, "value")))
		canBuy = canBuy || buyWords.In(label) || e.size == 0 && (e.names+dom.Split(readable.Attr(e.node, "name"))).Has(buyNames...)
	}
	// Beside a working button, a bare "sold out" is of one size, or a badge that a style sheet hides.
	if canBuy && !isLabelled {
		return InStock, true
	}
	return stock, canBuy
}

func isDisabled(e *element) bool {
	return readable.HasAttr(e.node, "disabled") || readable.HasAttr(e.parent.node, "disabled") || strings.HasSuffix(readable.Attr(e.node, "class"), "disabled")
}

func stockSaid(words string) Stock {
	switch {
	case words == "":
		return StockUnknown
	case outOfStockWords.In(words):
		return OutOfStock
	case inStockWords.In(words):
		return InStock
	}
	return StockUnknown
}

// labelled returns the value nearest to the heading that follows one of the
// labels, in the same text or in the next. read returns "" for what is no such value.
func (p *page) labelled(labels dom.Phrases, read func(string) string) (value string) {
	nearest := 6.0
	for i, t := range p.texts {
		distance := p.remoteness(t.in)
		if t.in.isAside || distance >= nearest || len(t.words) > 100 {
			continue
		}
		rest, found := cutLabel(t.words, labels)
		for next := i + 1; found && rest == "" && next < min(i+3, len(p.texts)); next++ {
			rest = strings.TrimLeft(p.texts[next].words, labelMarks)
		}
		if found && read(rest) != "" {
			value, nearest = read(rest), distance
		}
	}
	return value
}

const labelMarks = ":：#№.- \t\n\u00a0"

// cutLabel returns what follows the longest label that a text starts with.
func cutLabel(words string, labels dom.Phrases) (rest string, found bool) {
	const longest = 45
	if len(words) <= longest && isLabel(words, labels) {
		return "", true
	}
	for i, r := range words {
		if i > longest {
			break
		}
		isEnd := r == ':' || r == '：' || r == '#' || r == '№'
		if isEnd || unicode.IsSpace(r) && hasDigitInFirstWord(words[i:]) {
			if isLabel(words[:i], labels) {
				return strings.TrimLeft(words[i:], labelMarks), true
			}
		}
	}
	return "", false
}

// isLabel allows one word, such as the shop's name, before a label of several.
func isLabel(words string, labels dom.Phrases) bool {
	words = dom.Plain(words)
	_, rest, _ := strings.Cut(words, " ")
	return labels.Is(words) || strings.Contains(rest, " ") && labels.Is(rest)
}

func hasDigitInFirstWord(s string) bool {
	word, _, _ := strings.Cut(strings.TrimSpace(s), " ")
	return strings.ContainsAny(word, digits)
}

// named returns the value nearest to the heading whose element has one of the names.
func (p *page) named(names []string, read func(string) string) (value string) {
	nearest := 3.0
	for _, e := range p.elements {
		if e.isAside || !e.isShort(60) || p.remoteness(e) >= nearest {
			continue
		}
		if !(e.names + dom.Split(readable.Attr(e.node, "itemprop"))).Has(names...) || e.names.Has("label") {
			continue
		}
		if found := read(withoutLabel(readable.Text(e.node))); found != "" {
			value, nearest = found, p.remoteness(e)
		}
	}
	return value
}

// withoutLabel takes "SKU:" or the like off a value.
func withoutLabel(value string) string {
	for _, labels := range [...]dom.Phrases{skuLabels, modelLabels, brandLabels} {
		if rest, found := cutLabel(value, labels); found && strings.ContainsAny(value, ":：#") {
			return rest
		}
	}
	return value
}

// asCode returns the code that a text starts with.
func asCode(text string) string {
	text, _, _ = strings.Cut(text, "|")
	words := strings.Fields(text)
	end := 0
	for end < len(words) && isCodeWord(words[end]) {
		end++
	}
	code := strings.Trim(strings.Join(words[:end], " "), ",;.()- ")
	if len(code) < 2 || len(code) > 40 || blanks.Is(dom.Plain(code)) || end < len(words) && !strings.ContainsAny(code, digits) {
		return ""
	}
	return code
}

func isCodeWord(word string) bool {
	isMoney := strings.ContainsFunc(word, func(r rune) bool { return unicode.Is(unicode.Sc, r) })
	isWord := !strings.ContainsAny(word, digits+"_") && word != strings.ToUpper(word)
	return !isMoney && !isWord && !strings.ContainsAny(word, ":{")
}

func asName(text string) string {
	text = readable.Fold(text)
	if len(text) > 50 || strings.ContainsAny(text, ":{") || !strings.ContainsFunc(text, unicode.IsLetter) || blanks.Is(dom.Plain(text)) {
		return ""
	}
	return text
}

// asGTIN returns the digits of a barcode number, if its check digit is right.
func asGTIN(text string) string {
	number := strings.NewReplacer("-", "", " ", "").Replace(strings.TrimSpace(text))
	if n := len(number); n != 8 && (n < 12 || n > 14) || strings.Trim(number, digits) != "" || strings.Trim(number, "0") == "" {
		return ""
	}
	sum := 0
	for i := range len(number) {
		weight := 1 + 2*((len(number)-1-i)%2)
		sum += weight * int(number[i]-'0')
	}
	if sum%10 != 0 {
		return ""
	}
	return number
}
