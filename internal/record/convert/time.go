package convert

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// maxDateText bounds the text that one date is looked for in.
const maxDateText = 1000

// Time reads the one date in s, with its time of day and zone if it has them.
// A date that states no zone is in UTC. An unknown word beside the time of day
// is an error, since it may name a zone or a part of the day.
func Time(s string, f Format) (time.Time, error) { return readTime(s, f, true) }

// Day is like [Time] for a caller that needs only the day. Where the time of day
// is in doubt or is only approximate, it gives the start of the day.
func Day(s string, f Format) (time.Time, error) { return readTime(s, f, false) }

func readTime(s string, f Format, exactClock bool) (time.Time, error) {
	if len(s) > maxDateText {
		return time.Time{}, refuse(s, "is too long to be a date; narrow the selector")
	}
	s = strings.TrimSpace(s)
	if f.Layout != "" {
		return byLayout(s, f.Layout)
	}
	if len(s) >= 10 && s[4] == '-' {
		layout := time.RFC3339
		if len(s) == len(time.DateOnly) {
			layout = time.DateOnly
		}
		if t, err := time.ParseInLocation(layout, s, time.UTC); err == nil {
			return t, nil
		}
	}
	t, err := freeFormTime(expandCompact(asciiDigits(s)), f, exactClock)
	if err != nil {
		return time.Time{}, refuse(s, "%v", err)
	}
	return t, nil
}

// freeFormTime reads a date of no known layout. Its errors, and those of the
// functions that it calls, are written to follow the quoted text.
func freeFormTime(text string, f Format, exactClock bool) (time.Time, error) {
	c, tokens, err := cutClock(tokenize(text), f)
	if err != nil {
		return time.Time{}, err
	}
	y, m, d, err := calendarDay(tokens, f)
	switch {
	case errors.Is(err, errNoDate):
		t, err := relativeTime(text, f)
		if !exactClock {
			t = time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, time.UTC)
		}
		return t, err
	case err != nil:
		return time.Time{}, err
	case c.unknownWord != "" && exactClock:
		return time.Time{}, fmt.Errorf("has %q beside its time, which may change it; capture the date and time with a pattern", c.unknownWord)
	case c.unknownWord != "":
		c = clock{zone: time.UTC}
	}
	if t := time.Date(y, time.Month(m), d, 0, 0, 0, 0, time.UTC); t.Day() != d || int(t.Month()) != m {
		return time.Time{}, errors.New("is no day of the calendar; give the date's layout")
	}
	return c.on(y, time.Month(m), d)
}

// byLayout reads s by a layout of package time, in which month names may be of
// any known language, or as a count of "unix" seconds or "unixmilli"seconds.
func byLayout(s, layout string) (time.Time, error) {
	if layout == "unix" || layout == "unixmilli" {
		n, err := Int(s, Format{Decimal: '.'})
		if err != nil {
			return time.Time{}, err
		}
		t := time.UnixMilli(n)
		if layout == "unix" {
			t = time.Unix(n, 0)
		}
		if t = t.UTC(); t.Year() < 1 || t.Year() > 9999 {
			return time.Time{}, refuse(s, "is out of range for the layout %q", layout)
		}
		return t, nil
	}
	s = strings.Join(strings.Fields(s), " ")
	t, err := time.ParseInLocation(layout, s, time.UTC)
	if err != nil {
		t, err = time.ParseInLocation(layout, englishMonths(s, strings.Contains(layout, "January")), time.UTC)
	}
	if err != nil {
		return time.Time{}, refuse(s, "does not fit the layout %q, which must spell Mon Jan 2 15:04:05 MST 2006 as the site would", layout)
	}
	// Package time takes a zone name that it does not know to mean UTC.
	if name, offset := t.Zone(); offset == 0 && name != "" {
		zone, ok := namedZone(name, Format{})
		if !ok {
			return time.Time{}, refuse(s, "%v", unclearZone(name))
		}
		t = time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), zone)
	}
	return t, nil
}

func englishMonths(s string, long bool) string {
	var b strings.Builder
	for _, t := range tokenize(s) {
		if m := monthOf(t.text); m != 0 {
			t.text = time.Month(m).String()
			if !long {
				t.text = t.text[:3]
			}
		}
		b.WriteString(t.gap + t.text)
	}
	return b.String()
}

// expandCompact puts the marks into ISO 8601's 20060102 and 20060102T150405Z.
func expandCompact(s string) string {
	if n := digitsLen(s); n != 8 && n != 14 || !strings.HasPrefix(s, "19") && !strings.HasPrefix(s, "20") {
		return s
	}
	day, rest := s[:4]+"-"+s[4:6]+"-"+s[6:8], strings.TrimPrefix(s[8:], "T")
	if digitsLen(rest) == 6 {
		return day + " " + rest[:2] + ":" + rest[2:4] + ":" + rest[4:]
	}
	return day + " " + rest
}

// A token is a run of digits or of letters, or the empty end of the text.
type token struct {
	gap  string // what stands between it and the token before
	text string
}

func (t token) isNumber() bool { return startsWithDigit(t.text) }

func (t token) value() int {
	n, _ := strconv.Atoi(t.text)
	return n
}

func tokenize(s string) []token {
	tokens := make([]token, 0, 16)
	for {
		start := strings.IndexFunc(s, func(r rune) bool { return isDigit(r) || unicode.IsLetter(r) })
		if start < 0 {
			return append(tokens, token{gap: s})
		}
		same := unicode.IsLetter
		if startsWithDigit(s[start:]) {
			same = isDigit
		}
		rest := strings.TrimLeftFunc(s[start:], same)
		tokens = append(tokens, token{s[:start], s[start : len(s)-len(rest)]})
		s = rest
	}
}

var errNoDate = errors.New("is not one whole date, with day, month and year; narrow the selector, or give the date's layout")

// calendarDay reads tokens that hold a date and words, or says why it cannot.
func calendarDay(tokens []token, f Format) (y, m, d int, err error) {
	var numbers []int // indexes
	for i, t := range tokens {
		if t.isNumber() {
			numbers = append(numbers, i)
		}
	}
	switch {
	case len(numbers) == 2:
		return namedDay(tokens, numbers[0], numbers[1])
	case len(numbers) != 3:
		return 0, 0, 0, errNoDate
	}
	a, b, c := tokens[numbers[0]], tokens[numbers[1]], tokens[numbers[2]]
	joined := numbers[2]-numbers[0] == 2 && strings.TrimSpace(b.gap) == strings.TrimSpace(c.gap)
	switch {
	case len(b.text) > 2:
	case len(a.text) == 4 && len(c.text) <= 2 && (joined || among(tokens[numbers[0]+1].text, "年 년")):
		return a.value(), b.value(), c.value(), nil
	case joined && len(a.text) <= 2 && (len(c.text) == 4 || len(c.text) == 2):
		return numericDay(a, b, c, f)
	}
	return 0, 0, 0, errNoDate
}

// namedDay reads a date whose month is a word beside the numbers at i and j.
func namedDay(tokens []token, i, j int) (y, m, d int, err error) {
	// A word between the numbers comes first: in "mar. 5 nov. 2019", mar. is Tuesday.
	for _, t := range tokens[i+1 : j] {
		if month := monthOf(t.text); month != 0 && m != 0 {
			return 0, 0, 0, errNoDate
		} else if month != 0 {
			m = month
		}
	}
	between := m != 0
	for k := i - 1; m == 0 && k >= max(i-2, 0); k-- {
		m = monthOf(tokens[k].text)
		if tokens[k].text != "the" {
			break
		}
	}
	day, year := tokens[i], tokens[j]
	if len(day.text) == 4 {
		day, year = year, day
	}
	switch {
	case m == 0 || len(day.text) > 2 || j-i > 5:
	case len(year.text) == 4:
		return year.value(), m, day.value(), nil
	case len(year.text) == 2 && (between && year.gap == "-" || strings.ContainsAny(year.gap, "'’") ||
		between && j == i+2 && j == len(tokens)-2 && year.gap == " "):
		return century(year.value()), m, day.value(), nil
	}
	return 0, 0, 0, errNoDate
}

// numericDay reads three numbers that do not start with a four-digit year.
func numericDay(a, b, c token, f Format) (y, m, d int, err error) {
	order := dateOrder(f.locale())
	y, first, second := c.value(), a.value(), b.value()
	if len(c.text) == 2 {
		if order == "ymd" {
			return century(first), second, y, nil
		}
		if order == "" && y <= 31 {
			return 0, 0, 0, errors.New("does not show which number is the year; give the date's layout, such as 02/01/06")
		}
		y = century(y)
	}
	switch {
	case first > 12 || first == second:
		return y, second, first, nil
	case second > 12:
		return y, first, second, nil
	case order == "mdy" && b.gap != ".":
		return y, first, second, nil
	case order == "dmy" || order != "mdy" && strings.TrimSpace(b.gap) == ".":
		return y, second, first, nil
	}
	return 0, 0, 0, errors.New("could have the day or the month first; give the date's layout, such as 02/01/2006 for the day first")
}

// century widens a two-digit year as package time does.
func century(y int) int {
	if y >= 69 {
		return 1900 + y
	}
	return 2000 + y
}

// dateOrder returns how a locale orders a date in digits, or "" if it is
// unknown or mixed, as it is for English with no region.
func dateOrder(lang, region string) string {
	switch {
	case lang == "en" && region == "us":
		return "mdy"
	case region == "us" || region == "ca":
		return ""
	case among(lang, "ja zh ko hu lt sv"):
		return "ymd"
	case lang == "en" && among(region, "gb uk au nz ie in sg"),
		among(lang, "de fr es it pt nl pl ru uk be cs sk sl hr sr bs bg mk ro el tr da nb nn no fi is et lv ca gl id vi he ar hi th"):
		return "dmy"
	}
	return ""
}
