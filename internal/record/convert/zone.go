package convert

import (
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"
)

// readZone reads the zone that comes next, in any of its forms, if one does.
func (c *clock) readZone(in *cursor, f Format) (err error) {
	start := in.next
	defer func() { c.hasZone = c.hasZone || in.next > start }()
	if zone := readPlace(in); zone != nil {
		c.zone = zone
		return nil
	}
	name := readZoneWords(in)
	if name == "" && among(in.peek(0).text, "ET CT MT PT") {
		name = in.peek(0).text
		in.next++
	}
	switch {
	case name == "":
		c.zone, err = readOffset(in, f)
	case among(name, "ET CT MT PT"):
		c.usZone = name[:1]
	case strings.Contains(name, "/"):
		if c.zone, err = time.LoadLocation(name); err != nil {
			return unclearZone(name)
		}
	default:
		c.zone, _ = namedZone(name, Format{})
	}
	return err
}

// readPlace reads a zone of the IANA database, such as Europe/Berlin.
func readPlace(in *cursor) *time.Location {
	name, size := in.peek(0).text, 1
	if in.peek(1).gap != "/" || !among(name, "Africa America Antarctica Asia Atlantic Australia Europe Indian Pacific US Canada") {
		return nil
	}
	for ; among(in.peek(size).gap, "/ _ -") && in.peek(size).text != ""; size++ {
		name += in.peek(size).gap + in.peek(size).text
	}
	zone, err := time.LoadLocation(name)
	if err != nil {
		return nil
	}
	in.next += size
	return zone
}

// zoneWords gives an abbreviation or a place for each zone that is often spelt
// out. A name comes before any that it starts with.
var zoneWords = [...]struct{ words, zone string }{
	{"eastern standard time", "EST"}, {"eastern daylight time", "EDT"}, {"eastern time", "ET"},
	{"central standard time", "CST"}, {"central daylight time", "CDT"}, {"central time", "CT"},
	{"mountain standard time", "MST"}, {"mountain daylight time", "MDT"}, {"mountain time", "MT"},
	{"pacific standard time", "PST"}, {"pacific daylight time", "PDT"}, {"pacific time", "PT"},
	{"central european summer time", "CEST"}, {"central european standard time", "CET"}, {"central european time", "Europe/Berlin"},
	{"greenwich mean time", "GMT"}, {"coordinated universal time", "UTC"}, {"british summer time", "BST"}, {"uk time", "Europe/London"},
	{"india standard time", "Asia/Kolkata"}, {"japan standard time", "JST"}, {"china standard time", "Asia/Shanghai"},
	{"moscow time", "MSK"}, {"мск", "MSK"}, {"beijing time", "Asia/Shanghai"}, {"北京时间", "Asia/Shanghai"},
}

func readZoneWords(in *cursor) (zone string) {
	for _, z := range zoneWords {
		if in.take(z.words) {
			return z.zone
		}
	}
	return ""
}

// usZoneAt returns the zone of a part of North America at a local time. Since
// 2007, summer time runs from March's second Sunday to November's first.
func usZoneAt(usZone string, local time.Time) *time.Location {
	sunday := func(m time.Month, from int) time.Time {
		t := time.Date(local.Year(), m, from, 2, 0, 0, 0, time.UTC)
		return t.AddDate(0, 0, int(7-t.Weekday())%7)
	}
	name := usZone + "ST"
	if !local.Before(sunday(time.March, 8)) && local.Before(sunday(time.November, 1)) {
		name = usZone + "DT"
	}
	zone, _ := namedZone(name, Format{})
	return zone
}

// readOffset reads "Z", "CEST", "+02:00" or "GMT+2" after a time of day.
func readOffset(in *cursor, f Format) (zone *time.Location, err error) {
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
		return zone, nil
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
		return nil, errors.New("has no single time of day; narrow the selector, or give the date's layout")
	}
	offset := hours*3600 + minutes*60
	if mark != '+' {
		offset = -offset
	}
	return time.FixedZone("", offset), nil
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

func unclearZone(name string) error {
	return fmt.Errorf("is in the zone %s, which has no single offset; capture the date without it by a pattern", name)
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
