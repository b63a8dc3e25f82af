package secret

import (
	"strings"

	"github.com/trawl/trawl/internal/lazy"
)

// inMessage finds a secret parameter, even in an address that is escaped
// within another. Its value ends as it would in prose, JSON or HTML.
var inMessage = lazy.Regexp(`(?i)((?:[?&;]|\\u0026|%3F|%26)(?:` + patternOf(allNames) + `)(?:=|%3D))[^&\s"'<>\\]*[^&\s"'<>\\:,.)]`)

// Hide returns a message or a URL without the values of query parameters such
// as api_key and token.
func Hide(text string) string {
	if !strings.ContainsAny(text, "?;") || !mentionsName(text) {
		return text
	}
	return inMessage().ReplaceAllString(text, "${1}"+mark)
}
