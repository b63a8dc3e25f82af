// Package secret takes credentials out of messages and of what is kept on disk.
// It knows them by their names.
package secret

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/trawl/trawl/internal/lazy"
	"github.com/trawl/trawl/internal/web/weburl"
)

// IsHeader reports whether a header of this name is likely to hold a credential.
func IsHeader(name string) bool {
	name = strings.ToLower(name)
	switch {
	case contains(name, "cookie", "authoriz", "authoris", "csrf", "xsrf", "secret", "session", "jwt", "api-key", "apikey"):
		return true
	case contains(name, "auth") && !contains(name, "author"):
		return true
	case contains(name, "token"):
		return !isForPaging(name)
	}
	return strings.HasSuffix(name, "key") && !isForPaging(name) && !contains(name, "idempotency", "surrogate", "cache")
}

// Storable returns a response's headers without credentials, and without what
// describes one transfer.
func Storable(h http.Header) http.Header {
	kept := http.Header{}
	for name, values := range h {
		switch lower := strings.ToLower(name); {
		case IsHeader(name), lower == "connection", lower == "keep-alive", lower == "content-length", lower == "content-encoding":
		case lower == "location":
			kept.Set(name, weburl.Redact(h.Get(name)))
		default:
			kept[name] = values
		}
	}
	return kept
}

const mark = "REDACTED"

// Each pattern has three groups: all before the value, the name, and the value.
var (
	parameter = lazy.Regexp(`((?:^|[?&])([\w.%\[\]-]+)=)([^&#\s<>"]+)`)
	member    = lazy.Regexp(`("([\w.-]+)"\s*:\s*")((?:[^"\\]|\\.)+)`)
)

// Redact replaces the values of the credentials among the parameters of a URL
// or a form, and among the members of JSON. Doing it twice changes nothing more.
func Redact(text string) string {
	if strings.Contains(text, "=") {
		text = redactMatches(parameter(), text)
	}
	if strings.Contains(text, `"`) {
		text = redactMatches(member(), text)
	}
	return text
}

func redactMatches(pattern *regexp.Regexp, text string) string {
	return pattern.ReplaceAllStringFunc(text, func(match string) string {
		groups := pattern.FindStringSubmatch(match)
		return groups[1] + redactValue(groups[2], groups[3])
	})
}

func redactValue(name, value string) string {
	const shortestToken, shortestPassword = 16, 4
	name = strings.NewReplacer("[", "", "]", "", "%5b", "", "%5d", "", "%", "").Replace(strings.ToLower(name))
	switch {
	case strings.HasPrefix(value, mark):
		return value
	case name == "pass" && len(value) >= shortestPassword: // a shorter one counts something
		return mark
	case isSure().MatchString(name):
		return mark
	case len(value) >= shortestToken && isPossible().MatchString(name) && !isForPaging(name):
		// It may be no credential but an id, so different ones must stay different.
		sum := sha256.Sum256([]byte(value))
		return fmt.Sprintf("%s-%x", mark, sum[:8])
	}
	return value
}

func isForPaging(name string) bool { return contains(name, "next", "page", "contin") }

func contains(name string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(name, part) })
}
