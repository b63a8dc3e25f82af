package auto

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// isNoise reports whether a column is rare, never changes, numbers the rows, or
// repeats one that is kept.
func (t *table) isNoise(c *column, kept []*column) bool {
	filled := c.filled()
	if 4*len(filled) < len(t.rows) || c.distinct() == 0 || len(filled) == 1 && len(t.rows) > 2 {
		return true
	}
	if c.kind == textCell && c.mostly(saysNothing) {
		return true
	}
	if c.distinct() == 1 && (c.kind != textCell || !mayVary(filled[0])) {
		return true
	}
	if c.kind == textCell && (c.countsRows() || c.isCallToAction()) {
		return true
	}
	return slices.ContainsFunc(kept, c.repeats)
}

// mayVary reports whether a cell's name says that its value, which is the same
// all over this page, may be another on the next.
func mayVary(e *element) bool {
	return !isLabel(e) && hasAny(e.names(), "stock", "availability", "status", "date", "author", "brand", "category") && !hasAny(e.names(), "badge")
}

// saysNothing reports whether a value is a label, an initial, a word between two
// others, or the "+3" after a few swatches.
func saysNothing(value string) bool {
	return strings.HasSuffix(value, ":") || fillerWord().MatchString(value)
}

// isAboutPrice reports whether the cells are prices, or the pieces that one is set in.
func (c *column) isAboutPrice() bool {
	e := typical(c.cells)
	isBare := func(value string) bool {
		return value != "" && !strings.ContainsFunc(value, unicode.IsLetter) && !strings.Contains(value, "%")
	}
	inPrice := hasAny(append(e.names(), e.parent.names()...), "price", "currency", "amount", "onsale")
	return c.mostly(looksLikePrice) || inPrice && c.mostly(isBare)
}

func (c *column) countsRows() bool {
	previous := 0
	for _, value := range c.values {
		n, err := strconv.Atoi(strings.Trim(value, ".()[]#: "))
		if err != nil || year().MatchString(value) || n <= previous || previous > 0 && len(c.values) < maxRows && n != previous+1 {
			return false
		}
		previous = n
	}
	return len(c.values) > 2 && (len(c.values) < maxRows || strings.HasPrefix(c.values[0], "1"))
}

// isCallToAction reports whether the cells are links that say what to do, as buttons do.
func (c *column) isCallToAction() bool {
	e := typical(c.cells)
	if hasAny(append(e.names(), e.parent.names()...), "button", "btn", "cta", "cart", "wishlist", "quickview", "compare") && (e.tag != "button" || 2*c.distinct() < len(c.filled())) {
		return true
	}
	targets := map[string]bool{}
	for _, cell := range c.filled() {
		targets[cell.attr("href")] = true
	}
	return c.line == nil && len(targets) >= 3*c.distinct() // the same few words for every record's link
}

// repeats reports whether most of c's values add nothing to another column's.
func (c *column) repeats(other *column) bool {
	if c.kind == linkCell && other.kind == textCell {
		return false // a file's name is not yet its address
	}
	same := 0
	for i, value := range c.values {
		if value == "" || other.values[i] == "" {
			continue
		}
		inside := c.kind == textCell && other.kind == textCell && other.suffix == "" && other.line == nil && other.cells[i].holds(c.cells[i])
		own, others := squash(value), squash(other.values[i])
		isPart := len(own) > 12 && strings.Contains(others, own) && (other.kind == linkCell || 2*len(own) > len(others))
		// Brackets around a value add nothing, nor does a word such as "Shop" before a title.
		isFramed := strings.Trim(own, "()[]") == others || other.name == "title" && len(others) > 6 && len(own) < len(others)+8 && strings.Contains(own, others)
		if inside || own == others || isPart || isFramed {
			same++
		}
	}
	return 10*same >= 7*len(c.filled())
}
