// Package reuse says, by RFC 9111, when a stored answer may stand for a new one.
// The store's unchanged pages, the cache and downloads all go by it. Nothing is
// ever taken to be fresh: the server confirms it each time.
package reuse

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/trawl/trawl/components"
)

// Validators are what a request names to ask whether a stored answer still holds.
type Validators struct {
	ETag, LastModified string
}

// ValidatorsOf returns those of an answer, which are none if it may not be used again.
func ValidatorsOf(resp *components.Response) Validators {
	if resp.StatusCode != http.StatusOK || !isStorable(resp) {
		return Validators{}
	}
	v := Validators{ETag: resp.Header.Get("Etag"), LastModified: resp.Header.Get("Last-Modified")}
	if v.LastModified == "" {
		return v
	}
	// Within the second that it was served in, a page can change and keep its time.
	modified, unreadable := http.ParseTime(v.LastModified)
	if unreadable != nil || !servedAt(resp).After(modified) {
		v.LastModified = ""
	}
	return v
}

func servedAt(resp *components.Response) time.Time {
	if date := resp.Header.Get("Date"); date != "" {
		if served, err := http.ParseTime(date); err == nil {
			return served
		}
	}
	return resp.FetchedAt.Truncate(time.Second)
}

// Header returns the conditions of a request that names v.
func (v Validators) Header() http.Header {
	header := http.Header{}
	if v.ETag != "" {
		header.Set("If-None-Match", v.ETag)
	}
	if v.LastModified != "" {
		header.Set("If-Modified-Since", v.LastModified)
	}
	return header
}

// Confirms reports whether resp says that a stored answer of this variant still
// holds. After any other 304, the request must be made again with no conditions.
func Confirms(resp *components.Response, variant string) bool {
	return resp.StatusCode == http.StatusNotModified && resp.Variant == variant && isStorable(resp)
}

// isStorable reports whether an answer allows reuse, and is known to fit only
// the requests of its Variant.
func isStorable(resp *components.Response) bool {
	return !slices.Contains(list(resp.Header, "Cache-Control"), "no-store") && (resp.Variant != "" || len(variedBy(resp.Header)) == 0)
}

// Variant returns a digest of the request's headers that its answer varies by.
// It is "" if there are none, or if one is a secret, which no digest may hint at.
func Variant(request, answer http.Header) string {
	names := variedBy(answer)
	if len(names) == 0 {
		return ""
	}
	digest := sha256.New()
	for _, name := range names {
		values := request.Values(name)
		if name == "*" || (name == "cookie" || name == "authorization") && len(values) > 0 {
			return ""
		}
		fmt.Fprintf(digest, "%s %q", name, values)
	}
	return hex.EncodeToString(digest.Sum(nil)[:8])
}

// variedBy leaves out Accept-Encoding, since bodies are kept decoded.
func variedBy(answer http.Header) []string {
	return slices.DeleteFunc(list(answer, "Vary"), func(name string) bool { return name == "accept-encoding" })
}

// list returns the members of a header that is a list, sorted and in lower case.
func list(header http.Header, name string) (members []string) {
	for _, value := range header[name] {
		members = append(members, strings.FieldsFunc(strings.ToLower(value), func(r rune) bool { return r == ',' || r == ' ' })...)
	}
	slices.Sort(members)
	return members
}
