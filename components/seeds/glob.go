package seeds

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/lazy"
)

// Glob is [URLs] for URLs that may hold lists and ranges, much as curl writes
// them. Several in one URL give every combination, the last changing fastest.
//
//	{new,used}                            each text, put in as it is typed
//	[1-100]  [001-100:5]  [a-z]           numbers or letters, with padding and a step
//	[2025-01-01..2025-12-31]              days
//	[2025-01-01..2025-12-31:1mo:2006/01]  with a step (y, mo, w, d, h, min, s) and a layout
//
// Other brackets and braces stay as they are, as in an IPv6 address, ?a[]=1,
// ?f[name]=x or JSON. So does one after a backslash.
func Glob(urls ...string) components.Seeds {
	return source(func(_ context.Context, out output) error {
		patterns := make([]*pattern, len(urls))
		for i, url := range urls {
			p, err := parseGlob(url)
			if err == nil {
				err = p.check()
			}
			if err != nil {
				return fmt.Errorf("seed %s: %w", quote(url), err)
			}
			patterns[i] = p
		}
		for _, p := range patterns {
			if err := p.expand(out); err != nil {
				return err
			}
		}
		return nil
	})
}

const maxGlob = 16 << 10

func parseGlob(glob string) (*pattern, error) {
	if len(glob) > maxGlob {
		return nil, errors.New("longer than the limit of 16 KiB")
	}
	p := &pattern{}
	for i := 0; i < len(glob); {
		rest := glob[i:]
		group := groupAt(rest)
		v, ok := globVar(group, glob[:i], rest[len(group):])
		text := rest[:1+strings.IndexAny(rest[1:]+`\`, `\[{`)]
		switch {
		case v.err != nil:
			return nil, fmt.Errorf("%s: %w", group, v.err)
		case ok:
			p.addVar(v)
			i += len(group)
			continue
		case len(rest) > 1 && rest[0] == '\\' && strings.ContainsAny(rest[1:2], "[]{}"):
			text = rest[1:2]
			i++
		case json.Valid([]byte(group)), strings.Count(group, "{") > 1 && !strings.Contains(group, `"`): // or GraphQL
			text = group
		}
		p.addText(text)
		i += len(text)
	}
	return p, nil
}

// groupAt returns the balanced brackets or braces that s starts with, if any.
func groupAt(s string) string {
	if s[0] != '[' && s[0] != '{' {
		return ""
	}
	depth := 0
	for i := range len(s) {
		switch s[i] {
		case '[', '{':
			depth++
		case ']', '}':
			depth--
			if depth == 0 {
				return s[:i+1]
			}
		}
	}
	return ""
}

// globVar reads a group as a list or a range, if that is what it is in its place.
func globVar(group, before, after string) (Var, bool) {
	if group == "" {
		return Var{}, false
	}
	inner, inQuery := group[1:len(group)-1], strings.ContainsAny(before, "?#")
	switch group[:1] + group[len(group)-1:] {
	case "{}":
		isData := strings.ContainsAny(inner, `{}[]"`) || strings.Contains(inner, "%22") || inQuery && strings.Contains(inner, ":")
		v := List("", strings.Split(inner, ",")...)
		v.syntax = verbatim
		return v, !isData && strings.Contains(inner, ",")
	case "[]":
		parameter := before[strings.LastIndexAny(before, "?&")+1:]
		if inQuery && !strings.Contains(parameter, "=") && (strings.HasPrefix(after, "=") || strings.HasPrefix(after, "[")) {
			return Var{}, false // part of a parameter's name
		}
		return rangeVar(inner)
	}
	return Var{}, false
}

const rangeDate = `(\d{4}-\d\d(?:-\d\d(?:T\d\d:\d\d(?::\d\d\b)?)?)?)`

var (
	countedRange = lazy.Regexp(`^(?:(\d+)-(\d+)|([a-z])-([a-z])|([A-Z])-([A-Z]))(?::(-?\d+))?$`)
	dateRange    = lazy.Regexp(`^` + rangeDate + `\.\.` + rangeDate + `(?::([^:]*)(?::(.*))?)?$`)
)

func rangeVar(text string) (Var, bool) {
	if m := dateRange().FindStringSubmatch(text); m != nil {
		return dateVar(m[1], m[2], m[3], m[4]), true
	}
	m := countedRange().FindStringSubmatch(text)
	if m == nil {
		return Var{}, false
	}
	step, err := strconv.Atoi(cmp.Or(m[7], "1"))
	if err != nil || step < 1 {
		return Var{err: errors.New("the step must be 1 or more")}, true
	}
	if ends := m[3] + m[4] + m[5] + m[6]; ends != "" {
		var letters []string
		for letter := range count(int(ends[0]), int(ends[1]), step) {
			letters = append(letters, string(rune(letter)))
		}
		return List("", letters...), true
	}
	first, err1 := strconv.Atoi(m[1])
	last, err2 := strconv.Atoi(m[2])
	if err1 != nil || err2 != nil {
		return Var{err: errors.New("the number is too large")}, true
	}
	opts := &RangeOptions{Step: step}
	for _, end := range m[1:3] {
		if end[0] == '0' {
			opts.Width = max(opts.Width, len(end))
		}
	}
	return Range("", first, last, opts), true
}

// dateVar reads the parts of a range of dates. Without a layout they are
// written as the first is, and without a step they go by the day, or by the
// month or hour if the first is written so.
func dateVar(from, to, step, layout string) Var {
	const full = "2006-01-02T15:04:05"
	first, err1 := time.Parse(full[:len(from)], from)
	last, err2 := time.Parse(full[:len(to)], to)
	if err := cmp.Or(err1, err2); err != nil {
		return Var{err: err}
	}
	if step == "" {
		step = cmp.Or(map[int]string{len("2006-01"): "1mo", len(time.DateOnly): "1d"}[len(from)], "1h")
	}
	unit := strings.TrimLeft(step, "0123456789")
	n, err := strconv.Atoi(step[:len(step)-len(unit)])
	opts, known := map[string]DateOptions{
		"y": {Years: n}, "mo": {Months: n}, "w": {Days: 7 * n}, "d": {Days: n},
		"h": {Duration: time.Duration(n) * time.Hour}, "min": {Duration: time.Duration(n) * time.Minute}, "s": {Duration: time.Duration(n) * time.Second},
	}[unit]
	if err != nil || !known || n < 1 || n > 1e6 {
		return Var{err: fmt.Errorf("the step %q is not like 1y, 3mo, 2w, 1d, 6h, 15min or 30s", step)}
	}
	opts.Layout = cmp.Or(layout, full[:len(from)])
	return Dates("", first, last, &opts)
}
