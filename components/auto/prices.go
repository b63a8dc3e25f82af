package auto

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/trawl/trawl/internal/record/convert"
)

// prices returns the columns of each block's price and of its former one. Either may be nil.
func (t *table) prices() (current, old *column) {
	current = &column{name: "price", cells: make([]*element, len(t.rows))}
	old = &column{name: "old_price", cells: make([]*element, len(t.rows))}
	shown := t.shownPrices()
	uses := map[string]int{} // how many records have a price with some markup
	for _, prices := range shown {
		for i, e := range prices {
			if !slices.ContainsFunc(prices[:i], func(o *element) bool { return markupOf(o) == markupOf(e) }) {
				uses[markupOf(e)]++
			}
		}
	}
	for i, row := range t.rows {
		current.cells[i], old.cells[i] = todayAndBefore(shown[i], row[0], uses)
	}
	if 2*len(current.filled()) < len(t.rows) {
		return nil, nil
	}
	current.readPrices()
	old.readPrices()
	if len(old.filled()) == 0 || !old.exceeds(current) {
		return current, nil
	}
	return current, old
}

// shownPrices returns each block's prices. Instalments are among them only if most have no other.
func (t *table) shownPrices() (shown [][]*element) {
	for _, row := range t.rows {
		shown = append(shown, priceElements(row[0]))
	}
	if outright := count(shown, func(prices []*element) bool { return count(prices, isInstalment) < len(prices) }); 2*outright > len(shown) {
		for i := range shown {
			shown[i] = slices.DeleteFunc(shown[i], isInstalment)
		}
	}
	return shown
}

// markupOf returns what an element has in common with its like in other records.
func markupOf(e *element) string { return e.tag + e.attr("class") + e.testName() }

// todayAndBefore picks a block's price and its former one, or nil. Where no markup says
// which is which, the lower of two is today's if more records have one with its
// markup, since only some are on sale.
func todayAndBefore(prices []*element, block *element, uses map[string]int) (today, before *element) {
	for _, e := range prices {
		switch {
		case isOldPrice(e, block):
			if before == nil || isStruck(e, block) && !isStruck(before, block) {
				before = e
			}
		case today == nil:
			today = e
		case before == nil && !today.holds(e) && isLower(e.text(), today.text()):
			isMoreUsual := today.next == e && uses[markupOf(e)] > uses[markupOf(today)]
			if isMoreUsual || hasAny(e.names(), "sale", "special", "now", "current", "final", "discounted") {
				today, before = e, today
			}
		}
	}
	switch {
	case before == nil:
	case today == nil && !isStruck(before, block):
		return before, nil // a shop may call its only price the regular one
	case today != nil && today.squashed() == before.squashed():
		return today, nil
	}
	return today, before
}

// isLower reports whether the first number in a text is surely below that in another.
func isLower(text, other string) bool {
	amount := func(text string) float64 {
		number := anyNumber().FindString(text)
		n, err := convert.Float(number, convert.Format{})
		if err != nil { // a price has no three decimals
			n, _ = strconv.ParseFloat(strings.NewReplacer(",", "", ".", "").Replace(number), 64)
		}
		return n
	}
	return amount(text) > 0 && amount(text) < amount(other)
}

// exceeds reports whether most of a column's prices are above another's, as old ones are.
func (c *column) exceeds(other *column) bool {
	lower := 0
	for i, value := range c.values {
		if isLower(value, other.values[i]) {
			lower++
		}
	}
	return 2*lower <= len(c.filled())
}

// readPrices takes each cell's own text if that is its price, since a child may
// hold another.
func (c *column) readPrices() {
	cells := c.filled()
	hasMore := func(e *element) bool { return len(anyNumber().FindAllString(e.text(), 2)) > 1 || holdsHeading(e) }
	if slices.ContainsFunc(cells, hasMore) && every(cells, func(e *element) bool { return looksLikePrice(e.ownText()) && !leavesCents(e) }) {
		c.suffix = "::text"
		c.readWith((*element).ownText)
		return
	}
	c.readWith((*element).text)
}

// leavesCents reports whether e's own text would lack the cents that a child has.
func leavesCents(e *element) bool {
	return slices.ContainsFunc(e.children, func(child *element) bool {
		return isCents(strings.TrimLeftFunc(child.squashed(), func(r rune) bool { return child.tag == "sup" && unicode.Is(unicode.Sc, r) }))
	})
}

func isCents(text string) bool {
	text = strings.TrimLeft(text, ".,")
	return len(text) == 2 && strings.Trim(text, "0123456789") == ""
}

func isPrice(e *element) bool {
	return e.size() <= 50 && hasDigit(e.squashed()) && looksLikePrice(e.text())
}

// priceElements returns the smallest elements in a block whose own words are a price.
func priceElements(block *element) (found []*element) {
	for _, e := range block.firstElements()[1:] {
		if e.hidden && !block.hidden || e.tag == "option" || e.isHeading() || !isPrice(e) {
			continue
		}
		if e.tag == "sup" && found != nil && found[len(found)-1].holds(e) {
			continue // the cents, with the currency's sign
		}
		if last := len(found) - 1; last >= 0 && found[last].holds(e) && !hasSeparatePrice(found[last]) && !isCents(e.doc.text[e.to:found[last].to]) {
			found = found[:last]
		}
		found = append(found, e)
	}
	return slices.DeleteFunc(found, func(e *element) bool {
		isDiscount := strings.HasPrefix(e.squashed(), "-") || strings.HasPrefix(e.squashed(), "−")
		return isDiscount && len(found) > 1 || hasAny(append(words(priceText(e)), e.names()...), "save", "saving", "savings", "off", "shipping", "delivery", "unit")
	})
}

// amountsIn returns the smallest part of each price that has all of its digits. Where
// prices are wrapped in several ways, those parts may still be alike.
func amountsIn(prices []*element) []*element {
	amounts := slices.Clone(prices)
	for i, price := range prices {
		if price == nil {
			continue
		}
		digits := count([]rune(price.squashed()), unicode.IsDigit)
		for _, e := range price.descendants() {
			if count([]rune(e.squashed()), unicode.IsDigit) == digits {
				amounts[i] = e
			}
		}
	}
	return amounts
}

func hasSeparatePrice(e *element) bool { return hasSeparateParts(e) && looksLikePrice(e.ownText()) }

// priceText returns the words of a price, without those of any other that is within it.
func priceText(e *element) string {
	if hasSeparatePrice(e) && len(anyNumber().FindAllString(e.text(), 2)) > 1 {
		return e.ownText()
	}
	return e.text()
}

func isStruck(e, block *element) bool { return e.struck && !block.struck }

// isInstalment reports whether a price is for some span of time, as a loan's or a rent is.
func isInstalment(price *element) bool {
	const longest = 12 // of the words after it
	if hasAny(append(price.names(), price.parent.names()...), "finance", "financing", "monthly", "installment", "instalment") {
		return true
	}
	return perSpan().MatchString(price.doc.text[price.from:min(price.parent.to, price.to+longest)])
}

func isOldPrice(e, block *element) bool {
	names := append(e.names(), words(priceText(e)+" "+e.attr("aria-label"))...)
	if e.parent.size() < 2*e.size() || len(priceElements(e.parent)) == 1 && hasAny(e.parent.names(), "price") {
		names = append(names, e.parent.names()...)
	}
	return isStruck(e, block) || hasAny(names, formerPriceWords...)
}

var formerPriceWords = []string{"old", "was", "compare", "original", "rrp", "msrp", "strike", "strikethrough", "before", "regular", "previous", "crossed", "non"}

// priceColumn returns the column of today's or of the former prices, if an element of
// the record is that price, a piece of it or a wrapper around it, and else nil.
func (r record) priceColumn(e *element) *column {
	if !hasDigit(e.squashed()) {
		return nil
	}
	current, old := r.prices()
	for _, c := range []*column{old, current} {
		if c == nil || c.cells[r.row] == nil {
			continue
		}
		price := c.cells[r.row]
		isPiece := price.holds(e) && (e == price || c.suffix == "")
		if isPiece || e.holds(price) && e.size() == price.size() {
			own := *c
			own.essential = true
			return &own
		}
	}
	return nil
}
