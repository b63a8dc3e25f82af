package selector

import (
	"math"
	"strconv"

	"github.com/trawl/trawl/internal/lazy"
)

// A positionTest is XPath that compares a node's position with a number, or with
// the last position less a number.
type positionTest struct {
	modulus int // if not zero, the position's remainder is compared
	op      string
	n       int
	fromEnd bool
}

var positionSyntax = lazy.Regexp(`^(?:position\(\)\s*(?:mod\s+([1-9]\d{0,8})\s*)?([<>!]?=|[<>])\s*)?(?:(\d{1,9})|last\(\)(?:\s*-\s*(\d{1,9}))?)$`)

// readPositionTest reads a comparison of position(), or an index such as 2 or
// last(), whose op is empty.
func readPositionTest(text string) (t positionTest, ok bool) {
	m := positionSyntax().FindStringSubmatch(text)
	if m == nil {
		return t, false
	}
	t.modulus, _ = strconv.Atoi(m[1])
	t.n, _ = strconv.Atoi(m[3] + m[4])
	t.op, t.fromEnd = m[2], m[3] == ""
	return t, true
}

// isRange reports whether the positions that pass are those within bounds.
func (t positionTest) isRange() bool { return t.modulus == 0 && t.op != "!=" }

// bounds returns the least and the greatest value that the comparison is about.
func (t positionTest) bounds(size int) (first, last int) {
	at := t.n
	if t.fromEnd {
		at = size - t.n
	}
	switch t.op {
	case "<":
		return 0, at - 1
	case "<=":
		return 0, at
	case ">":
		return at + 1, math.MaxInt32
	case ">=":
		return at, math.MaxInt32
	}
	return at, at
}

// limit returns a position after which none passes, or zero.
func (t positionTest) limit() int {
	if !t.isRange() || t.fromEnd || t.op == ">" || t.op == ">=" {
		return 0
	}
	return t.n
}

// accepts tests the i'th of some nodes, counted from 1.
func (t positionTest) accepts(i, size int) bool {
	if t.modulus > 0 {
		i %= t.modulus
	}
	first, last := t.bounds(size)
	return (first <= i && i <= last) != (t.op == "!=")
}
