package auto

import (
	"fmt"
	"slices"
	"strings"

	"github.com/trawl/trawl/internal/lazy"
)

// An icon before a value says which value it is, as a bed does before a number.
type icon struct {
	name string // as its set calls it, such as bed
	step step   // picks the icon's element
}

var (
	iconClass   = lazy.Regexp(`^(?:fa|bi|mdi|ri|ti|lucide|feather|[a-z-]*icons?)[-_]+([a-z][a-z_-]+)$`)
	iconAddress = lazy.Regexp(`(?i)[#/](?:icon[-_])?([a-z][a-z_-]+)(?:\.(?:svg|png|gif))?$`)

	// These end the classes that say how any icon looks.
	iconStyles = strings.Fields(`fw xs sm md lg xl small medium large solid regular light thin outline brands
		left right inline before wrap wrapper box container holder img svg`)
)

// iconBefore returns the icon that a short text starts with. Its name is empty if there is none.
func iconBefore(e *element) icon {
	const longestText, mostElements = 60, 4
	if e.size() == 0 || e.size() > longestText {
		return icon{}
	}
	inside := e.descendants()
	for _, o := range inside[:min(len(inside), mostElements)] {
		if o.to == e.from && o.is("i", "span", "svg", "use", "img") {
			if found := iconOf(o); found.name != "" {
				return found
			}
		}
	}
	return icon{}
}

// iconOf names an icon by its class, its place in a sprite, or its file.
func iconOf(e *element) icon {
	for _, class := range e.classes {
		// A flag is a value, and no label.
		if m := iconClass().FindStringSubmatch(class); m != nil && !slices.Contains(iconStyles, m[1]) && !hasAny(words(class), "flag") {
			return icon{m[1], step{css: "." + class, test: func(o *element) bool { return o.hasClass(class) }}}
		}
	}
	attr := "href"
	if e.tag == "img" {
		attr = "src"
	}
	m := iconAddress().FindStringSubmatch(e.attr(attr))
	if m == nil || e.tag != "use" && !strings.Contains(e.attr(attr), "icon") {
		return icon{}
	}
	test := func(o *element) bool { return strings.HasSuffix(o.attr(attr), m[0]) }
	return icon{m[1], step{css: fmt.Sprintf("[%s$=%q]", attr, m[0]), test: test}}
}

// ownIcon returns the name of e's icon, unless a unit says as much.
func ownIcon(e *element) string {
	if name := iconBefore(e).name; name != "" && ownUnit(e) == "" {
		return name
	}
	return ""
}

// iconStep tests for the icon that e starts with.
func iconStep(e *element) step {
	own := iconBefore(e)
	s := holdsStep(own.step, costName)
	s.name = own.name
	return s
}
