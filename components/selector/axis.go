package selector

// An axis is a direction in which an XPath step looks, by its name.
type axis string

// The axes that are treated specially.
const (
	childAxis            axis = "child"
	descendantAxis       axis = "descendant"
	selfAxis             axis = "self"
	attributeAxis        axis = "attribute"
	parentAxis           axis = "parent"
	followingAxis        axis = "following"
	precedingAxis        axis = "preceding"
	followingSiblingAxis axis = "following-sibling"
	precedingSiblingAxis axis = "preceding-sibling"
)

// downward axes stay within the node that they start from.
func (a axis) downward() bool { return !a.sideways() && !a.backward() }

// sideways axes may be as long as the document, from every node of it.
func (a axis) sideways() bool {
	return a == followingAxis || a == precedingAxis || a == followingSiblingAxis || a == precedingSiblingAxis
}

// backward axes run against the document's order.
func (a axis) backward() bool {
	return a == precedingAxis || a == precedingSiblingAxis || a == parentAxis || a == "ancestor" || a == "ancestor-or-self"
}
