package convert

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

type clock struct {
	hour, minute, second, nano int
	zone                       *time.Location
	coast                      string // instead of zone: the E of "ET", which is EST or EDT by the date
}

// on returns the moment at which the clock shows this time on a day.
func (c clock) on(y int, m time.Month, d int) (_ time.Time, cause string) {
	if c.coast != "" {
		// Since 2007, summer time runs from March's second Sunday to November's first.
		sunday := func(m time.Month, from int) time.Time {
			t := time.Date(y, m, from, 2, 0, 0, 0, time.UTC)
			return t.AddDate(0, 0, int(7-t.Weekday())%7)
		}
		if y < 2007 {
			return time.Time{}, unclearZone(c.coast + "T")
		}
		name := c.coast + "ST"
		if t := time.Date(y, m, d, c.hour, 0, 0, 0, time.UTC); !t.Before(sunday(time.March, 8)) && t.Before(sunday(time.November, 1)) {
			name = c.coast + "DT"
		}
		c.zone, _ = namedZone(name, Format{})
	}
	return time.Date(y, m, d, c.hour, c.minute, c.second, c.nano, c.zone), ""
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
func cutClock(tokens []token, f Format) (_ clock, rest []token, cause string) {
	for i, t := range tokens {
		if !t.isNumber() || len(t.text) > 2 {
			continue
		}
		in := &cursor{tokens, i + 1}
		c, found := readClock(in, t.value())
		if !found {
			continue
		}
		if i > 0 && among(tokens[i-1].text, "午後 下午 오후") && c.hour < 12 {
			c.hour += 12
		}
		if c.hour > 23 || c.minute > 59 || c.second > 59 {
			return c, nil, "has no valid time of day; give the date's layout"
		}
		if name := in.peek(0).text; among(name, "ET CT MT PT") {
			c.coast = name[:1]
			in.next++
		} else {
			c.zone, cause = readZone(in, f)
		}
		return c, slices.Delete(tokens, i, in.next), cause
	}
	return clock{zone: time.UTC}, tokens, ""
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
		if found = true; in.peek(0).isNumber() && len(in.peek(0).text) <= 2 {
			c.minute = in.peek(0).value()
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
		if found = true; hour == 12 && half == 'a' {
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

// readZone reads "Z", "CEST", "+02:00" or "GMT+2" after a time of day.
func readZone(in *cursor, f Format) (zone *time.Location, cause string) {
	name := in.peek(0).text
	zone, named := namedZone(name, f)
	switch {
	case named:
		in.next++
	case len(name) >= 2 && len(name) <= 5 && name == strings.ToUpper(name) && name[len(name)-1] == 'T' &&
		monthOf(name) == 0 && !among(name, "SAT AT"):
		return nil, unclearZone(name)
	}
	t := in.peek(0)
	mark, _ := utf8.DecodeLastRuneInString(t.gap)
	if !t.isNumber() || mark != '+' && !isMinus(mark) {
		return zone, ""
	}
	in.next++
	hours, minutes := t.value(), 0
	if len(t.text) > 2 {
		hours, minutes = hours/100, hours%100
	} else {
		minutes, _ = in.twoDigits(":")
	}
	// In "10:00-11:00" the second is no offset; in "10:00:00-11:00" it is.
	span := mark != '+' && !named && len(t.text) <= 2 && !strings.HasPrefix(t.gap, " ") && !isoClock(in.tokens[:in.next])
	if hours > 14 || minutes > 59 || span {
		return nil, "has no single time of day; narrow the selector, or give the date's layout"
	}
	offset := hours*3600 + minutes*60
	if mark != '+' {
		offset = -offset
	}
	return time.FixedZone("", offset), ""
}

// isoClock reports whether tokens hold a time that follows a T, or has seconds.
func isoClock(tokens []token) bool {
	for i, t := range tokens[1:] {
		if t.text == "T" || t.gap == ":" && tokens[i].gap == ":" {
			return true
		}
	}
	return false
}

func unclearZone(name string) string {
	return fmt.Sprintf("is in the zone %s, which has no single offset; capture the date without it by a pattern", name)
}

// namedZone looks up a zone's abbreviation. One that several zones share is
// settled by the page's language.
func namedZone(name string, f Format) (*time.Location, bool) {
	if among(name, "Z z UT UTC GMT WET utc gmt") {
		return time.UTC, true
	}
	hours, ok := zoneHours(name, f)
	if !ok {
		return time.UTC, false
	}
	return time.FixedZone(name, int(hours*3600)), true
}

func zoneHours(name string, f Format) (float64, bool) {
	lang, region := f.locale()
	switch {
	case name == "CST" && (lang == "zh" || region == "cn" || region == "tw"):
		return 8, true
	case name == "IST":
		return 5.5, region == "in" || lang == "hi"
	}
	for _, z := range [...]struct {
		hours float64
		names string
	}{
		{-10, "HST"}, {-9, "AKST"}, {-8, "PST AKDT"}, {-7, "MST PDT"}, {-6, "CST MDT"}, {-5, "EST CDT"}, {-4, "EDT"},
		{-3, "BRT"}, {1, "CET MEZ BST WEST WAT"}, {2, "CEST MESZ EET SAST"}, {3, "EEST MSK EAT"}, {5, "PKT"}, {7, "WIB"},
		{8, "HKT SGT AWST"}, {9, "JST KST"}, {10, "AEST"}, {11, "AEDT"}, {12, "NZST"}, {13, "NZDT"},
	} {
		if among(name, z.names) {
			return z.hours, true
		}
	}
	return 0, false
}
