package secret

import (
	"slices"
	"strings"

	"github.com/trawl/trawl/internal/lazy"
)

// The names of parameters and members that hold credentials. A * stands for any
// start, and a _ for a separator or none.
var (
	sureNames = []string{
		"*pass_word", "*pass_wd", "*pass_phrase", "*pwd", "*secret", "*api_key", "*access_key", "*secret_key", "*private_key",
		"*subscription_key", "*access_token", "*auth_token", "*api_token", "*refresh_token",
	}
	// Some sites give these names to ids or cursors.
	likelyNames = []string{
		"*token", "*signature", "*credential", "*credentials", "*session", "*sess_id", "*session_id", "*authorization",
		"pass", "key", "auth", "sid", "sig", "jwt", "app_id",
	}
	// Most names with these endings are no credential's, such as sort_key.
	possibleNames = []string{"*key", "*auth", "*sig", "*jwt", "*app_id"}

	allNames = slices.Concat(sureNames, likelyNames, possibleNames)
)

var (
	isSure     = lazy.Regexp(`(?i)^(?:` + patternOf(sureNames) + `)$`)
	isPossible = lazy.Regexp(`(?i)^(?:` + patternOf(allNames) + `)$`)
)

// NamePattern matches, case aside, a name that is likelier than not a credential's.
var NamePattern = patternOf(slices.Concat(sureNames, likelyNames))

func patternOf(names []string) string {
	return strings.NewReplacer("*", `[\w.-]*`, "_", `[_-]?`).Replace(strings.Join(names, "|"))
}

// mentionsName spares most texts the search for a pattern, which is slow.
func mentionsName(text string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(allNames, func(name string) bool {
		word, _, _ := strings.Cut(strings.TrimPrefix(name, "*"), "_")
		return strings.Contains(text, word)
	})
}
