package selector

import "strings"

// A sight is the parts of a tree that a test looks at, beyond its own node.
type sight uint8

const (
	content sight = 1 << iota
	siblings
	anywhere
)

var (
	pseudoClass = lazyRegexp(`:([\w-]*)(?:\((_*)\))?`)
	placeName   = lazyRegexp(`^(first|last|only|nth|nth-last)-(child|of-type)$`)
)

// sightOf returns what the pseudo-classes of a CSS compound look at.
func sightOf(compound piece) (all sight) {
	for _, m := range pseudoClass().FindAllStringSubmatchIndex(compound.shape, -1) {
		name := compound.text[m[2]:m[3]]
		switch {
		case name == "contains", name == "containsOwn", name == "empty":
			all |= content
		case placeName().MatchString(name):
			all |= siblings
		case name != "not" && name != "has" && name != "haschild", m[4] < 0:
			return anywhere
		default:
			inner := pieceOf(compound.text[m[4]:m[5]], CSS)
			if strings.ContainsAny(inner.shape, spaces+">+~") {
				return anywhere
			}
			if all |= sightOf(inner); name != "not" {
				all |= content
			}
		}
	}
	return all
}
