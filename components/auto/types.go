package auto

import (
	"cmp"
	"slices"
	"strings"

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

func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }

func looksLikePrice(text string) bool {
	if len(text) > 60 || len(text) > 24 && currencySign(text) == "" || !hasDigit(text) {
		return false
	}
	return pricePattern().MatchString(text)
}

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
		return !hasDigit(v) || isFloat(anyNumber().FindString(v), format)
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
			texts = append(texts, readable.AmountText(e.node))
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
