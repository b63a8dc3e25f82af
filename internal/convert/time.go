package convert

import "time"

// Time reads the one date in s.
func Time(s string, f Format) (time.Time, error) {
	if f.Layout != "" {
		return time.Parse(f.Layout, s)
	}
	return time.Parse(time.RFC3339, s)
}
