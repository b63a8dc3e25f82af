package fault

import (
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// RetryAfter returns how long a response asks its client to stay away, or 0.
func RetryAfter(header http.Header) time.Duration {
	value := strings.TrimSpace(header.Get("Retry-After"))
	if value == "" {
		return 0
	}
	if seconds, err := strconv.ParseFloat(value, 64); (err == nil || errors.Is(err, strconv.ErrRange)) && seconds > 0 {
		const century = 100 * 365 * 24 * 60 * 60 // keeps the product from overflowing
		return time.Duration(min(seconds, century) * float64(time.Second))
	}
	until, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	now, err := http.ParseTime(header.Get("Date")) // the server's clock may differ from ours
	if err != nil {
		now = time.Now()
	}
	return max(until.Sub(now), 0)
}
