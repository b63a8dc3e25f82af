package weburl

import (
	"regexp"
	"strings"
	"sync"
)

// secretParam finds a query parameter that is named like a secret, even in an
// address that is escaped within another. Its value ends as it would in prose,
// JSON or HTML.
var secretParam = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)((?:[?&;]|\\u0026|%3F|%26)(?:[\w.-]*(?:key|token|secret|passw(?:or)?d|signature|credentials?|sess(?:ion)?_?id)` +
		`|pass|pwd|auth|authorization|sig|jwt|appid|app_id)(?:=|%3D))[^&\s"'<>\\]*[^&\s"'<>\\:,.)]`)
})

// HideSecrets returns a message or a URL without the values of query parameters
// such as api_key and token.
func HideSecrets(text string) string {
	if !strings.ContainsAny(text, "?;") {
		return text
	}
	return secretParam().ReplaceAllString(text, "${1}REDACTED")
}
