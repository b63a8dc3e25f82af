package weburl

import "strings"

// HashRoute returns a URL's fragment, with its "#", if that is of the kind by
// which scripts tell pages apart: "#/path" or "#!path". It is empty for any
// other fragment, and for the home route, which is the page without one.
func HashRoute(url string) string {
	start := strings.IndexByte(url, '#')
	if start < 0 {
		return ""
	}
	fragment := Trim(url[start:])
	if path := strings.TrimLeft(fragment[1:], "/!"); path == "" || path == fragment[1:] {
		return ""
	}
	return fragment
}
