package convert

import (
	_ "embed"
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/trawl/trawl/internal/lazy"
)

//go:embed relative.txt
var relativeTable string

// moreRelative has the phrases that sites use and CLDR lacks, in the same form.
const moreRelative = `second 0 just now|moments ago|a few seconds ago|gerade eben|à l’instant|только что|刚刚
second -1 # sec ago|# secs ago|# s ago
minute -1 a minute ago|# min ago|# mins ago|# m ago|vor einer minute|il y a une minute|hace un minuto
hour -1 an hour ago|# hr ago|# hrs ago|# h ago|vor einer stunde|il y a une heure|hace una hora
day -1 a day ago|# d ago|vor einem tag|il y a un jour|hace un día
day -2 day before yesterday
day 2 day after tomorrow
week -1 a week ago|# wk ago|# wks ago|vor einer woche|il y a une semaine|hace una semana
month -1 a month ago|# mo ago|# mos ago|vor einem monat|il y a un mois|hace un mes
year -1 a year ago|# yr ago|# yrs ago|vor einem jahr|il y a un an|hace un año
`

// An offset is what a phrase such as "# days ago" adds to the present.
type offset struct {
	phrase, unit string
	count        int
}

var offsets = sync.OnceValue(func() (all []offset) {
	for line := range dataLines(relativeTable + moreRelative) {
		parts := strings.SplitN(line, " ", 3)
		count, _ := strconv.Atoi(parts[1])
		for phrase := range strings.SplitSeq(parts[2], "|") {
			all = append(all, offset{plainPhrase(phrase), parts[0], count})
		}
	}
	return all
})

func plainPhrase(s string) string {
	return strings.ReplaceAll(strings.Join(strings.Fields(strings.ToLower(s)), " "), "’", "'")
}

var smallNumber = lazy.Regexp(`\d{1,4}`)

// relativeTime reads a text such as "3 days ago" or "Yesterday at 10:30". For
// any other text it returns errNoDate.
func relativeTime(s string, f Format) (time.Time, error) {
	text := plainPhrase(s)
	shape := smallNumber().ReplaceAllString(text, "#")
	var best offset
	for _, o := range offsets() {
		if len(o.phrase) > len(best.phrase) && holdsPhrase(shape, o.phrase) {
			best = o
		}
	}
	switch {
	case best.phrase == "":
		return time.Time{}, errNoDate
	case !f.Approximate || f.Now.IsZero():
		return time.Time{}, errors.New("is not one whole date, but counts from now; set Options.Approximate to count from when the page was fetched")
	case strings.Contains(best.phrase, "#") && strings.Count(shape, "#") > 1:
		return time.Time{}, errNoDate
	case strings.Contains(best.phrase, "#"):
		count, _ := strconv.Atoi(smallNumber().FindString(text))
		return best.from(f.Now.UTC(), count), nil
	case !strings.Contains(shape, "#"):
		return best.from(f.Now.UTC(), 1), nil
	case best.unit != "day":
		return time.Time{}, errNoDate
	}
	c, rest, err := cutClock(tokenize(s), f)
	if err != nil {
		return time.Time{}, err
	}
	if slices.ContainsFunc(rest, token.isNumber) || !strings.Contains(best.phrase, strings.ToLower(c.unknownWord)) {
		return time.Time{}, errNoDate
	}
	return c.on(best.from(f.Now.In(c.zone), 1).Date())
}

// holdsPhrase reports whether text holds a phrase as whole words.
func holdsPhrase(text, phrase string) bool {
	before, after, found := strings.Cut(text, phrase)
	if !found {
		return false
	}
	last, _ := utf8.DecodeLastRuneInString(before)
	next, _ := utf8.DecodeRuneInString(after)
	continues := func(r rune) bool { return unicode.IsLetter(r) && !isUnspaced(r) }
	return !continues(last) && !continues(next)
}

func (o offset) from(now time.Time, times int) time.Time {
	n := o.count * times
	switch o.unit {
	case "second":
		return now.Add(time.Duration(n) * time.Second)
	case "minute":
		return now.Add(time.Duration(n) * time.Minute)
	case "hour":
		return now.Add(time.Duration(n) * time.Hour)
	case "day":
		return now.AddDate(0, 0, n)
	case "week":
		return now.AddDate(0, 0, 7*n)
	case "year":
		n *= 12
	}
	// A month before 31 March is 28 February, not 3 March.
	t := now.AddDate(0, n, 0)
	if t.Day() != now.Day() {
		return t.AddDate(0, 0, -t.Day())
	}
	return t
}
