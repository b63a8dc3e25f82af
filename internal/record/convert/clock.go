package convert

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"
)

type clock struct {
	hour, minute, second, nano int
	zone                       *time.Location
	hasZone                    bool   // zone was written
	usZone                     string // instead of zone: the E of "ET", which is EST or EDT by the date
	unknownWord                string // beside the time, if any
}

// on returns the moment at which the clock shows this time on a day.
func (c clock) on(y int, m time.Month, d int) (time.Time, error) {
	if c.usZone != "" {
		if y < 2007 {
			return time.Time{}, unclearZone(c.usZone + "T")
		}
		c.zone = usZoneAt(c.usZone, time.Date(y, m, d, c.hour, 0, 0, 0, time.UTC))
	}
	return time.Date(y, m, d, c.hour, c.minute, c.second, c.nano, c.zone), nil
}

// A cursor reads tokens, and empty ones past their end.
type cursor struct {
	tokens []token
	next   int
}

func (c *cursor) peek(ahead int) token {
	if i := c.next + ahead; i < len(c.tokens) {
		return c.tokens[i]
	}
	return token{}
}

// twoDigits takes a number of two digits that follows gap.
func (c *cursor) twoDigits(gap string) (int, bool) {
	t := c.peek(0)
	if t.gap != gap || len(t.text) != 2 || !t.isNumber() {
		return 0, false
	}
	c.next++
	return t.value(), true
}

// take takes some words, which are given in lower case, if they come next.
func (c *cursor) take(words string) bool {
	n := 0
	for word := range strings.SplitSeq(words, " ") {
		if !strings.EqualFold(c.peek(n).text, word) {
			return false
		}
		n++
	}
	c.next += n
	return true
}

// meridiem takes "am" or "p.m.", and returns its first letter.
func (c *cursor) meridiem() byte {
	word, size := c.peek(0).text, 1
	if len(word) == 1 && c.peek(1).gap != "" {
		word, size = word+c.peek(1).text, 2
	}
	// "10:30 am 5. Mai" is German for "10:30 on 5 May".
	german := word == "am" && c.peek(1).isNumber() && strings.HasPrefix(c.peek(2).gap, ".")
	if word = strings.ToLower(word); word != "am" && word != "pm" || german {
		return 0
	}
	c.next += size
	return word[0]
}

// cutClock takes the time of day and its zone out of tokens.
func cutClock(tokens []token, f Format) (_ clock, rest []token, err error) {
	for i, t := range tokens {
		if !t.isNumber() || len(t.text) > 2 {
			continue
		}
		in := &cursor{tokens, i + 1}
		c, found := readClock(in, t.value())
		if !found {
			continue
		}
		c.zone = time.UTC
		start := c.readPeriod(in, i)
		if c.hour > 23 || c.minute > 59 || c.second > 59 {
			return c, nil, errors.New("has no valid time of day; give the date's layout")
		}
		if err = c.readZone(in, f); err != nil {
			return c, nil, err
		}
		rest, err = c.readAround(slices.Delete(tokens, start, in.next), start, f)
		return c, rest, err
	}
	return clock{zone: time.UTC}, tokens, nil
}

// readClock reads what follows the hour: ":04:05.999", "h04", ".04 Uhr", " pm".
func readClock(in *cursor, hour int) (c clock, found bool) {
	c.hour = hour
	switch unit := strings.ToLower(in.peek(1).text); {
	case in.peek(0).text == "h" && len(in.peek(1).text) == 2 && in.peek(1).isNumber():
		in.next++
		c.minute, found = in.twoDigits(in.peek(0).gap)
	case among(in.peek(0).text, "時 时 시"):
		in.next++
		found = true
		if in.peek(0).isNumber() && len(in.peek(0).text) <= 2 {
			c.minute = in.peek(0).value()
			in.next++
		}
		if among(in.peek(0).text, "分 분") {
			in.next++
		}
	case in.peek(0).gap == "." && among(unit, "uhr uur am pm gmt bst cet cest"):
		c.minute, found = in.twoDigits(".")
	default:
		c.minute, found = in.twoDigits(":")
	}
	if found {
		var exact bool
		c.second, exact = in.twoDigits(":")
		if t := in.peek(0); exact && t.isNumber() && (t.gap == "." || t.gap == ",") {
			c.nano, _ = strconv.Atoi((t.text + "00000000")[:9])
			in.next++
		}
	}
	if half := in.meridiem(); half != 0 {
		found = true
		if hour == 12 && half == 'a' {
			c.hour = 0
		} else if hour < 12 && half == 'p' {
			c.hour += 12
		}
	}
	if among(in.peek(0).text, "Uhr uur") || found && among(in.peek(0).text, "h hrs") {
		in.next++
		found = true
	}
	return c, found
}
