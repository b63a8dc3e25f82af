package selector

// An axis is a direction in which an XPath step looks, by its name.
type axis string

// The axes that are treated specially.
const (
	childAxis      axis = "child"
	descendantAxis axis = "descendant"
	followingAxis  axis = "following"
	precedingAxis  axis = "preceding"
)

// downward axes stay within the node that they start from.
func (a axis) downward() bool { return !a.sideways() && !a.backward() }

// sideways axes may be as long as the document, from every node of it.
func (a axis) sideways() bool {
	return a == followingAxis || a == precedingAxis || a == "following-sibling" || a == "preceding-sibling"
}

// backward axes run against the document's order.
func (a axis) backward() bool {
	return a == precedingAxis || a == "preceding-sibling" || a == "parent" || a == "ancestor" || a == "ancestor-or-self"
}
