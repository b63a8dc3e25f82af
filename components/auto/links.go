package auto

import (
	"slices"
	"strings"

	"github.com/trawl/trawl/internal/lazy"
)

// addressInScript picks where a line of script sends the browser.
const addressInScript = `(?:open\(|location(?:\.href)? ?=) ?['"]([^'"\\]+)['"] ?(?:[,);]|$)`

var scriptedAddress = lazy.Regexp(addressInScript)

// A destination is where an element sends a visitor, and how a field reads that.
type destination struct {
	address         string
	suffix, pattern string // both empty if the type url finds it
}

// destinationOf returns where a link, a recording, or a row or a button with a script leads.
func destinationOf(e *element) (destination, bool) {
	switch {
	case e.tag == "a" && isAddress(e.attr("href")):
		return destination{address: e.attr("href")}, true
	case e.is("audio", "video", "source") && e.parent.tag != "picture" && isAddress(e.attr("src")):
		return destination{address: e.attr("src")}, true
	}
	for _, a := range e.node.Attr {
		switch a.Key {
		case "data-href":
			if isAddress(a.Val) {
				return destination{address: a.Val, suffix: "::attr(data-href)"}, true
			}
		case "onclick", "href":
			if address := addressOfScript(a.Val); isAddress(address) {
				return destination{address, "::attr(" + a.Key + ")", addressInScript}, true
			}
		}
	}
	return destination{}, false
}

func addressOfScript(script string) string {
	if !strings.Contains(script, "open(") && !strings.Contains(script, "location") {
		return ""
	}
	if m := scriptedAddress().FindStringSubmatch(script); m != nil {
		return m[1]
	}
	return ""
}

func isAddress(href string) bool {
	href = strings.TrimSpace(href)
	scheme, _, _ := strings.Cut(href, ":")
	return href != "" && href[0] != '#' && !strings.EqualFold(scheme, "javascript") && !strings.EqualFold(scheme, "data")
}

func leadsAway(e *element) bool {
	_, ok := destinationOf(e)
	return ok
}

// leadsToFile reports whether a link's address or its words say that it is to a document.
func leadsToFile(link *element) bool {
	if link.size() < 20 && (strings.Contains(link.squashed(), "pdf") || strings.HasPrefix(link.squashed(), "download")) {
		return true
	}
	to, _ := destinationOf(link)
	path, _, _ := strings.Cut(strings.ToLower(to.address), "?")
	return slices.Contains([]string{"pdf", "doc", "docx", "xls", "xlsx", "csv", "zip", "mp3", "mp4"}, path[strings.LastIndex(path, ".")+1:])
}
