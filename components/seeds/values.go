package seeds

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"
)

// A Var is the values that a placeholder of a [Template] takes. They are made
// as they are needed.
type Var struct {
	name   string
	values iter.Seq[string]
	syntax string // characters of a value that are not escaped where they part a URL
	err    error
}

// List takes each of the values.
func List(name string, values ...string) Var {
	v := Var{name: name, values: slices.Values(slices.Clone(values))}
	if len(values) == 0 {
		v.err = errors.New("it has no values")
	}
	return v
}

// Pairs takes each entry of a map as key=value, in the order of the keys.
func Pairs(name string, pairs map[string]string) Var {
	var values []string
	for _, key := range slices.Sorted(maps.Keys(pairs)) {
		if strings.Contains(key, "=") {
			return Var{name: name, err: fmt.Errorf("the key %q holds an =", key)}
		}
		values = append(values, key+"="+pairs[key])
	}
	v := List(name, values...)
	v.syntax = "="
	return v
}

// RangeOptions are the settings of [Range].
type RangeOptions struct {
	Step  int // the distance between values, in either direction; 1 if zero
	Width int // shorter numbers are padded with zeros
}

// Range takes the integers from first to last, both included. It counts down if
// last is the smaller.
func Range(name string, first, last int, opts *RangeOptions) Var {
	o := *cmp.Or(opts, &RangeOptions{})
	if o.Step < 0 || o.Width < 0 {
		return Var{name: name, err: errors.New("a step or a width cannot be negative; to count down, start with the larger number")}
	}
	return Var{name: name, values: func(yield func(string) bool) {
		for n := range count(first, last, max(o.Step, 1)) {
			if !yield(fmt.Sprintf("%0*d", o.Width, n)) {
				return
			}
		}
	}}
}

func count(first, last, step int) iter.Seq[int] {
	return func(yield func(int) bool) {
		// The distance is unsigned, since it may not fit an int.
		left, by := uint(last-first), step
		if last < first {
			left, by = uint(first-last), -step
		}
		for n := first; yield(n) && left >= uint(step); n += by {
			left -= uint(step)
		}
	}
}

// DateOptions are the settings of [Dates]. The step is the sum of the last
// four, or one day if they are all zero.
type DateOptions struct {
	Layout              string // as for [time.Time.Format]; "2006-01-02" if empty
	Years, Months, Days int
	Duration            time.Duration
}

// Dates takes the times from first to last, both included, going back if last
// is the earlier. A month after January 31 is the last day of February, and two
// months after it March 31. Neighbours that the layout writes alike count once,
// and a slash in the layout stays a slash in a path.
func Dates(name string, first, last time.Time, opts *DateOptions) Var {
	o := *cmp.Or(opts, &DateOptions{})
	if o == (DateOptions{Layout: o.Layout}) {
		o.Days = 1
	}
	o.Layout = cmp.Or(o.Layout, time.DateOnly)
	v := Var{name: name, syntax: "/"}
	switch {
	case min(o.Years, o.Months, o.Days) < 0 || o.Duration < 0:
		v.err = errors.New("a step cannot be negative; to go back, start with the later date")
	case time.Date(1999, 12, 31, 23, 58, 57, 0, time.UTC).Format(o.Layout) == o.Layout:
		v.err = fmt.Errorf("the layout %q shows no date; write it as 2 January 2006, 15:04:05 would look, as in 20060102", o.Layout)
	}
	direction := cmp.Or(last.Compare(first), 1)
	v.values = func(yield func(string) bool) {
		previous := ""
		for n, t := direction, first; t.Compare(last) != direction; n, t = n+direction, o.after(first, n) {
			if text := t.Format(o.Layout); text != previous {
				previous = text
				if !yield(text) {
					return
				}
			}
		}
	}
	return v
}

// after returns the time n steps from t.
func (o DateOptions) after(t time.Time, n int) time.Time {
	moved := t.AddDate(n*o.Years, n*o.Months, 0)
	if moved.Day() != t.Day() { // it ran over the end of a shorter month
		moved = moved.AddDate(0, 0, -moved.Day())
	}
	moved = moved.AddDate(0, 0, n*o.Days)
	// A Duration holds only 292 years, so whole seconds are added apart.
	seconds, nanos := int64(o.Duration/time.Second), int64(o.Duration%time.Second)
	return time.Unix(moved.Unix()+int64(n)*seconds, int64(moved.Nanosecond())+int64(n)*nanos).In(t.Location())
}
