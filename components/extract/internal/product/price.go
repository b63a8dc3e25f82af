package product

import (
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/trawl/trawl/components/extract/internal/dom"
	"github.com/trawl/trawl/internal/lazy"
	"github.com/trawl/trawl/internal/markup/readable"
	"github.com/trawl/trawl/internal/record/convert"
)

// A price is an amount that a page declares or shows.
type price struct {
	amount        float64
	currency, sku string  // as declared
	sign          string  // as shown
	score         float64 // the evidence that a shown price is the product's, today
	isFormer      bool
	isNamedFormer bool // only its class says so
}

// The scores from which a shown price is believed: where none is declared, and
// over a declared one that the page does not show.
const (
	likely  = 1.5
	certain = 4.5
)

// choosePrice returns today's price, and whether the page shows it as such.
func choosePrice(offers, shown []price) (_ price, isShown bool) {
	var best, confirmed, namedFormer price
	isFormer := false
	declared := map[float64]price{}
	for _, offer := range slices.Backward(offers) {
		declared[offer.amount] = offer
	}
	for _, s := range shown {
		offer, isDeclared := declared[s.amount]
		if s.isNamedFormer && s.score > namedFormer.score {
			namedFormer = s
		}
		if s.isFormer || s.isNamedFormer {
			isFormer = isFormer || isDeclared && s.score > likely
			continue
		}
		if s.score > best.score {
			best = s
		}
		if isDeclared && (confirmed.amount == 0 || s.score > confirmed.score) {
			confirmed = s
			confirmed.currency = offer.currency
		}
	}
	switch {
	case confirmed.amount != 0 && (!isFormer || confirmed.score >= best.score):
		return confirmed, true
	case len(offers) == 0 && namedFormer.score >= certain && best.score < certain-1:
		return namedFormer, true // themes keep the name where no lower price replaces it
	case best.score >= certain, best.score >= likely && (len(offers) == 0 || isFormer):
		return best, true
	}
	// Shops declare 0 for a price that they do not give.
	if i := slices.IndexFunc(offers, func(offer price) bool { return offer.amount > 0 }); i >= 0 {
		return offers[i], false
	}
	return price{}, false
}

func (p *page) shownPrices() (prices []price) {
	var last *element
	for i, t := range p.texts {
		if t.in.isAside || len(t.words) > 100 || !strings.ContainsAny(t.words, digits) {
			continue
		}
		whole, words := p.wholeNumber(t)
		if whole != nil && whole == last {
			continue
		}
		last = whole
		sign, amount, rest := cutMoney(words)
		names := t.in.namesUp(4)
		isNamed := names.Has(priceNames...) || readable.Attr(t.in.node, "itemprop") == "price"
		label := dom.Plain(rest)
		if sign == "" && (!isNamed || strings.Contains(words, "%") || label != "" && !priceWords.In(label)) {
			continue
		}
		value, err := convert.Float(amount, p.format)
		if err != nil || value <= 0 {
			continue
		}
		if label == "" {
			label = p.labelOf(i, whole)
		}
		if code := strings.TrimSpace(rest); slices.Contains(signs()[sign], code) {
			sign = code // as in "$ 45.00 USD"
		}
		found := price{amount: value, sign: sign, score: weigh(t.in, label, sign != "", isNamed) - p.remoteness(t.in)}
		found.isFormer = t.in.isStruck || formerWords.In(label) && !todayWords.In(label)
		found.isNamedFormer = !found.isFormer && isNamedFormer(t.in)
		prices = append(prices, found)
	}
	return prices
}

// labelOf returns the label that shares an element with a price and follows it, or else
// the text that comes before it, unless that is the heading or another number.
func (p *page) labelOf(i int, whole *element) string {
	if in := p.texts[i].in; in.parent.position == i && i+1 < len(p.texts) && in.parent.size == len(p.texts[i].words)+len(p.texts[i+1].words) {
		if after := p.plainAt(i + 1); priceWords.In(after) && strings.Count(after, " ") < 2 && !strings.ContainsAny(after, digits) {
			return after
		}
	}
	if whole != nil {
		i = whole.position
	}
	label := p.plainAt(i - 1)
	if label == "" || strings.ContainsAny(label, digits) || strings.Count(label, " ") > 3 || p.texts[i-1].in == p.heading {
		return ""
	}
	return label
}

// wholeNumber widens a text to the largest element that still holds one number,
// since sites set a price's sign and its cents apart. The element is nil if the
// text stands alone.
func (p *page) wholeNumber(t text) (whole *element, words string) {
	const longest, levels = 40, 4
	words = readable.Fold(t.words)
	for e, i := t.in, 0; e.parent != nil && e.size <= longest && i < levels && !e.holdsHeading; e, i = e.parent, i+1 {
		wider := strings.Replace(readable.NumberText(e.node), readable.Apart, ".", 1)
		if len(numeral().FindAllStringIndex(wider, 2)) != 1 {
			break
		}
		whole, words = e, wider
	}
	return whole, words
}

const numeralPattern = `\d+(?:[.,'’] ?\d+| \d{3}\b)*(?:[.,]?[⁰¹²³⁴-⁹]{2}|[.,][-–])?`

var numeral = lazy.Regexp(numeralPattern)

// cutMoney finds the first number with a currency's sign beside it, and returns
// that sign, the text to read the amount from and the words around them. With
// no sign, the amount is the whole text.
func cutMoney(words string) (sign, amount, rest string) {
	spans := numeral().FindAllStringIndex(words, -1)
	for _, at := range spans {
		before, number, after := words[:at[0]], strings.NewReplacer(". ", ".", ", ", ",").Replace(words[at[0]:at[1]]), words[at[1]:]
		if strings.HasPrefix(strings.TrimSpace(after), "%") || convert.IsScaled(before, after) {
			continue
		}
		if sign, before := cutSignAtEnd(before); sign != "" {
			return sign, sign + " " + number, before + " " + after
		}
		if sign, after := cutSignAtStart(after); sign != "" {
			return sign, number + " " + sign, before + " " + after
		}
	}
	return "", words, numeral().ReplaceAllString(words, "")
}

// weigh adds up what the markup and the words around an amount say for it.
func weigh(e *element, label string, hasSign, isNamed bool) (score float64) {
	near := e.namesUp(3)
	name := e.node.DataAtom
	for _, clue := range [...]struct {
		holds  bool
		weight float64
	}{
		{hasSign, 3},
		{isNamed, 3},
		{isNamed && near.Has(todayNames...), 1},
		{priceWords.In(label) || todayWords.In(label), 1},
		{priceWords.In(label) && todayWords.In(label), 0.5},
		{name == atom.H2 || name == atom.H3 || name == atom.Strong || name == atom.B || name == atom.Ins, 0.5},
		{strings.Count(label, " ") > 3, -2},
		{otherAmountWords.In(label), -5},
		{untaxedWords.In(label), -2},
		{near.Has(otherAmountNames...), -3},
		{e.hasLink || e.parent.node.DataAtom == atom.A && e.parent.hasLink, -2},
	} {
		if clue.holds {
			score += clue.weight
		}
	}
	return score
}

// isNamedFormer goes by the nearest element whose names speak of former or of today's prices.
func isNamedFormer(e *element) bool {
	const levels, longest = 3, 40
	for i := 0; i < levels && e.parent != nil && e.size <= longest; e, i = e.parent, i+1 {
		if e.names.Has(formerNames...) {
			return true
		}
		if e.names.Has(todayNames...) {
			break
		}
	}
	return false
}
