package readable

import "golang.org/x/net/html"

// Attr returns the value of an attribute, or "" if n lacks it or is nil.
func Attr(n *html.Node, name string) string {
	value, _ := lookup(n, name)
	return value
}

// HasAttr reports whether n has an attribute, even an empty one.
func HasAttr(n *html.Node, name string) bool {
	_, found := lookup(n, name)
	return found
}

func lookup(n *html.Node, name string) (value string, found bool) {
	if n == nil {
		return "", false
	}
	for i := range n.Attr {
		if n.Attr[i].Key == name {
			return n.Attr[i].Val, true
		}
	}
	return "", false
}
