package auto

import (
	"slices"
	"strings"
	"unicode"
)

// priceSteps tells a price from the values like it, by its currency's sign, and
// by being alone where other records have an old price and a new one.
func priceSteps(e *element) (steps []step) {
	sign := currencySign(e.squashed())
	if sign == "" || e.size() > 50 {
		return nil
	}
	steps = append(steps, currencyStep(sign))
	if len(e.children) == 0 {
		steps = append(steps, step{css: ":not(:has(*))", cost: costCommonTag, test: func(o *element) bool { return len(o.children) == 0 }})
	}
	return steps
}

// currencySign returns the first in a text, or "".
func currencySign(text string) string {
	for _, r := range text {
		if unicode.Is(unicode.Sc, r) {
			return string(r)
		}
	}
	return ""
}

func currencyStep(sign string) step {
	return step{css: `:contains("` + sign + `")`, cost: costCommonTag, test: func(e *element) bool { return strings.Contains(e.squashed(), sign) }}
}

// notStruckStep tells today's price from a former one. A page with no sale on it
// does not show that a selector needs that.
var notStruckStep = step{css: ":not(:struck)", test: func(e *element) bool { return !e.struck }}

// areCurrentPrices reports whether most of some cells, which may be nil, are prices, and none is struck out.
func areCurrentPrices(cells []*element) bool {
	filled, prices := 0, 0
	for _, e := range cells {
		if e == nil {
			continue
		}
		if e.struck {
			return false
		}
		filled++
		if isOnlyPrice(e) || e.size() > 0 && e.parent.size() < e.size()+4 && isOnlyPrice(e.parent) { // its currency may be set apart
			prices++
		}
	}
	return 2*prices > filled
}

func isOnlyPrice(e *element) bool { return e.images == 0 && isPrice(e) && !holdsHeading(e) }

// pathsInPriceBoxes returns the paths to prices that are the bare text of a box, or nil. On
// sale, a shop puts the price in a child of that box instead.
func (c *column) pathsInPriceBoxes(scopes, wanted []*element) []string {
	i := slices.IndexFunc(wanted, func(e *element) bool { return e != nil && hasSeparatePrice(e) && hasAny(e.names(), "price") })
	if c.name != "price" || c.suffix != "::text" || i < 0 {
		return nil
	}
	boxes := slices.Clone(wanted)
	for row, e := range boxes {
		if e != nil && !isLike(wanted[i], e) {
			firstNotStruck := slices.IndexFunc(e.parent.children, func(child *element) bool { return !child.struck && child.ownSize > 0 })
			if !isLike(wanted[i], e.parent) || e.parent.ownSize > 0 || firstNotStruck < 0 || e.parent.children[firstNotStruck] != e {
				return nil
			}
			boxes[row] = e.parent
		}
	}
	choices := c.cover(scopes, boxes)
	if len(choices) != 1 {
		return nil
	}
	box := strings.TrimSuffix(choices[0].chain.String(), notStruckStep.css)
	return []string{box, box + " > " + notStruckStep.css}
}
