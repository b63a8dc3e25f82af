package selector

import "strings"

// treeParts are the parts of a tree that a test looks at, beyond its own node.
type treeParts uint8

const (
	content treeParts = 1 << iota
	siblings
	anywhere
)

var (
	pseudoClass    = lazyRegexp(`:([\w-]*)(?:\((_*)\))?`)
	positionPseudo = lazyRegexp(`^(first|last|only|nth|nth-last)-(child|of-type)$`)
)

// readsOf returns what the pseudo-classes of a CSS compound look at.
func readsOf(compound piece) (all treeParts) {
	for _, m := range pseudoClass().FindAllStringSubmatchIndex(compound.masked, -1) {
		name := compound.text[m[2]:m[3]]
		switch {
		case name == "contains", name == "containsOwn", name == "empty":
			all |= content
		case positionPseudo().MatchString(name):
			all |= siblings
		case name != "not" && name != "has" && name != "haschild", m[4] < 0:
			return anywhere
		default:
			inner := pieceOf(compound.text[m[4]:m[5]], CSS)
			if strings.ContainsAny(inner.masked, spaces+">+~") {
				return anywhere
			}
			all |= readsOf(inner)
			if name != "not" {
				all |= content
			}
		}
	}
	return all
}
