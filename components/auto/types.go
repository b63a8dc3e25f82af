package auto

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/trawl/trawl/components/parser"
	"github.com/trawl/trawl/components/selector"
	"github.com/trawl/trawl/internal/lazy"
	"github.com/trawl/trawl/internal/markup/readable"
	"github.com/trawl/trawl/internal/record/convert"
)

// These pick the lower end of a range of prices.
const (
	firstNumber     = `\d(?:[\d.,]*\d)?`
	numberAfterSign = `\p{Sc}\s*(` + firstNumber + `)`
)

const currencyPattern = `(?:\p{Sc}|(?i:usd|eur|gbp|chf|cad|aud|sek|nok|dkk|pln|czk|inr|kr|zł|kč|rs\.?|lei|huf|aed|brl|mxn|zar|грн|лв|руб|円|元))`

var pricePattern = lazy.Regexp(`(?:^|\PL)` + currencyPattern + ` \d|(?:\p{Sc}|(?i:usd|eur|gbp|лв)) ?\d|\d ?(?:,-)? ?` + currencyPattern + `(?:$|\PL)`)

var (
	anyNumber      = lazy.Regexp(firstNumber)
	signAfterText  = lazy.Regexp(`^[^\p{Sc}]*\d[^\p{Sc}]*\pL[^\p{Sc}]*` + numberAfterSign)
	plainNumber    = lazy.Regexp(`^-?(?:0|[1-9]\d{0,8}|[1-9]\d{0,2}(?:[., ]\d{3})+)(?:[.,]\d+)?$`)
	numberWithUnit = lazy.Regexp(`^(\d(?:[\d.,]*\d)?) (\pL{3,}(?: \pL+)?)$`)
	fillerWord     = lazy.Regexp(`^(?:\p{Lu}|\+\d+|(?i:by|on|in|at|and|for|from|of|to))[^\pL\d]*$`)
	perSpan        = lazy.Regexp(`^\D*[\d.,]+\p{Sc}?(?:/|per|a)(?:mo|week|wk)`)
	dateShape      = lazy.Regexp(`\d{4}|\d\d?[/.]\d\d?[/.]\d\d`)
)

func looksLikePrice(text string) bool {
	hasSign := strings.ContainsFunc(text, func(r rune) bool { return unicode.Is(unicode.Sc, r) })
	if len(text) > 60 || len(text) > 24 && !hasSign || !strings.ContainsAny(text, "0123456789") {
		return false
	}
	return pricePattern().MatchString(text)
}

// prices returns the columns of each block's price and of the price that it
// strikes out. Either may be nil.
func (t *table) prices() (current, old *column) {
	current = &column{cells: make([]*element, len(t.rows))}
	old = &column{cells: make([]*element, len(t.rows))}
	shown := make([][]*element, len(t.rows))
	for i, row := range t.rows {
		shown[i] = priceElements(row[0])
	}
	outright := count(shown, func(prices []*element) bool { return count(prices, isInstalment) < len(prices) })
	for i, row := range t.rows {
		for _, e := range shown[i] {
			if 2*outright > len(t.rows) && isInstalment(e) {
				continue
			}
			c := current
			if isOldPrice(e, row[0]) {
				c = old
			}
			if c.cells[i] == nil || c == old && isStruck(e, row[0]) && !isStruck(c.cells[i], row[0]) {
				c.cells[i] = e
			}
		}
		// A shop may call its only price the regular one.
		if only := old.cells[i]; current.cells[i] == nil && only != nil && !isStruck(only, row[0]) {
			current.cells[i], old.cells[i] = only, nil
		}
		if old.cells[i] != nil && current.cells[i] != nil && old.cells[i].squashed() == current.cells[i].squashed() {
			old.cells[i] = nil
		}
	}
	if 2*len(current.filled()) < len(t.rows) {
		return nil, nil
	}
	current.readPrices()
	if len(old.filled()) == 0 {
		return current, nil
	}
	old.readPrices()
	if !old.exceeds(current) {
		return current, nil
	}
	return current, old
}

// exceeds reports whether most of a column's prices are above another's, as old ones are.
func (c *column) exceeds(other *column) bool {
	amount := func(text string) float64 {
		n, _ := convert.Float(anyNumber().FindString(text), convert.Format{}) // 0 if in doubt
		return n
	}
	lower := 0
	for i, value := range c.values {
		if own := amount(value); own > 0 && own < amount(other.values[i]) {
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
	return slices.ContainsFunc(e.children, func(child *element) bool { return isCents(child.squashed()) })
}

func isCents(text string) bool {
	text = strings.TrimLeft(text, ".,")
	return len(text) == 2 && strings.Trim(text, "0123456789") == ""
}

// priceElements returns the smallest elements in a block whose own words are a price.
func priceElements(block *element) (found []*element) {
	for _, e := range block.firstElements()[1:] {
		if e.hidden && !block.hidden || e.tag == "option" || e.size() > 50 || e.isHeading() || !strings.ContainsAny(e.squashed(), "0123456789") || !looksLikePrice(e.text()) {
			continue
		}
		if last := len(found) - 1; last >= 0 && found[last].holds(e) && !hasSeparatePrice(found[last]) && !isCents(e.doc.text[e.to:found[last].to]) {
			found = found[:last]
		}
		found = append(found, e)
	}
	return slices.DeleteFunc(found, func(e *element) bool {
		return hasAny(append(words(e.text()), e.names()...), "save", "saving", "savings", "off", "shipping", "delivery", "unit")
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
	names := append(e.names(), words(e.text()+" "+e.attr("aria-label"))...)
	if e.parent.size() < 2*e.size() || len(priceElements(e.parent)) == 1 && hasAny(e.parent.names(), "price") {
		names = append(names, e.parent.names()...)
	}
	return isStruck(e, block) || hasAny(names, formerPriceWords...)
}

var formerPriceWords = []string{"old", "was", "compare", "original", "rrp", "msrp", "strike", "strikethrough", "before", "regular", "previous", "crossed", "non"}

var codeWords = []string{"zip", "zipcode", "postcode", "postal", "plz", "code", "sku", "phone", "fax", "isbn", "ean", "upc"}

// setType gives a field the narrowest type that all of the column's values have.
func (c *column) setType(f *parser.Field) {
	cells := c.filled()
	values := slices.DeleteFunc(slices.Clone(c.values), func(v string) bool { return v == "" })
	format := convert.Format{Lang: selector.HTML(cells[0].node).Lang()}
	switch {
	case c.kind != textCell:
		f.Type = "url"
	case c.others != nil:
		f.Type = "[]text"
	case every(cells, func(e *element) bool { return e.tag == "time" && isDate(e.attr("datetime"), format) }):
		f.Type = "date"
	case f.Pattern == "" && every(values, isBracketedCount):
		f.Type, f.Pattern = "int", `\d+`
	case hasAny(words(cmp.Or(c.name, typical(cells).mainClass())), codeWords...) && every(values, plainNumber().MatchString):
		// A later code may start with a zero.
	case !c.mostly(looksLikePrice):
		f.Type, f.Layout = typeOf(values, format)
	case every(c.numberTexts(), func(v string) bool { return isFloat(v, format) }):
		f.Type = "float"
	case slices.ContainsFunc(cells, func(e *element) bool { return readable.NumberText(e.node) != e.text() }):
		// A pattern would run the cents into the price.
	case f.Pattern == "" && strings.HasSuffix(c.name, "price") && every(values, func(v string) bool {
		return !strings.ContainsAny(v, "0123456789") || isFloat(anyNumber().FindString(v), format)
	}):
		f.Type, f.Pattern = "float", firstNumber
		// The first number of "30-day low: $12" is no price.
		if c.mostly(signAfterText().MatchString) {
			f.Pattern = numberAfterSign
		}
	}
}

// numberTexts returns the values as a field of numbers reads them.
func (c *column) numberTexts() (texts []string) {
	for i, e := range c.cells {
		switch {
		case c.values[i] == "":
		case c.suffix == "" && c.line == nil:
			texts = append(texts, readable.StandingNumberText(e.node))
		default:
			texts = append(texts, c.values[i])
		}
	}
	return texts
}

// typeOf returns int, float or date if every value is one, and else "". Dates in
// figures come with their layout, if the values show which of day and month is first.
func typeOf(values []string, format convert.Format) (typ, layout string) {
	if every(values, plainNumber().MatchString) {
		if every(values, func(v string) bool {
			_, err := convert.Int(v, format)
			return err == nil && !strings.HasSuffix(v, ".0") && !strings.HasSuffix(v, ".00")
		}) {
			return "int", ""
		}
		if every(values, func(v string) bool { return isFloat(v, format) }) {
			return "float", ""
		}
		return "", ""
	}
	if every(values, func(v string) bool { return isDate(v, format) }) {
		if slices.ContainsFunc(values, func(v string) bool { return strings.Count(v, ":") > 0 }) {
			return "time", ""
		}
		return "date", ""
	}
	fitting := slices.DeleteFunc([]string{"1/2/2006", "2/1/2006"}, func(layout string) bool {
		return !every(values, func(v string) bool { return isDate(v, convert.Format{Layout: layout}) })
	})
	if len(fitting) == 1 {
		return "date", fitting[0]
	}
	return "", ""
}

// isBracketedCount reports whether text is like the (12) after a rating.
func isBracketedCount(text string) bool {
	return len(text) > 2 && text[0] == '(' && strings.TrimLeft(text[1:], "0123456789") == ")"
}

func isFloat(text string, format convert.Format) bool {
	_, err := convert.Float(text, format)
	return err == nil
}

// isDate reports whether text is a date with its year, and little else.
func isDate(text string, format convert.Format) bool {
	if len(text) > 36 || len(words(text)) > 3 || !dateShape().MatchString(text) {
		return false
	}
	_, err := convert.Time(text, format)
	return err == nil
}

// every reports whether a list has items, and all pass a test.
func every[T any](list []T, test func(T) bool) bool {
	return len(list) > 0 && !slices.ContainsFunc(list, func(item T) bool { return !test(item) })
}
