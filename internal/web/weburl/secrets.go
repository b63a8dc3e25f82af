package weburl

import (
	"slices"
	"strings"

	"github.com/trawl/trawl/internal/lazy"
)

// A query parameter is secret if its name has one of the endings, or is one of the names.
var (
	secretEndings = []string{
		"key", "token", "secret", "password", "passwd", "passphrase", "signature", "credential", "credentials",
		"sessid", "sess_id", "sessionid", "session_id",
	}
	secretNames = []string{"pass", "pwd", "auth", "authorization", "sig", "jwt", "appid", "app_id"}
)

// secretParam finds a secret parameter, even in an address that is escaped
// within another. Its value ends as it would in prose, JSON or HTML.
var secretParam = lazy.Regexp(`(?i)((?:[?&;]|\\u0026|%3F|%26)` +
	`(?:[\w.-]*(?:` + strings.Join(secretEndings, "|") + `)|` + strings.Join(secretNames, "|") + `)` +
	`(?:=|%3D))[^&\s"'<>\\]*[^&\s"'<>\\:,.)]`)

// HideSecrets returns a message or a URL without the values of query parameters
// such as api_key and token.
func HideSecrets(text string) string {
	if !strings.ContainsAny(text, "?;") || !mentionsSecret(strings.ToLower(text)) {
		return text
	}
	return secretParam().ReplaceAllString(text, "${1}REDACTED")
}

// mentionsSecret spares most texts the search for [secretParam], which is slow.
func mentionsSecret(text string) bool {
	isIn := func(word string) bool { return strings.Contains(text, word) }
	return slices.ContainsFunc(secretEndings, isIn) || slices.ContainsFunc(secretNames, isIn)
}
