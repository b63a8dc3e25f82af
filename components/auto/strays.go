package auto

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/trawl/trawl/internal/lazy"
	"github.com/trawl/trawl/internal/web/paging"
)

// A stray stands among a list's blocks and is built as they are, but is no record.

const mostStraysAtAnEnd = 12

// withoutEnds returns some blocks, less the strays before and after the records.
func withoutEnds(blocks []*element) []*element {
	const fewestRecords = 3
	for _, isStray := range []func(*element) bool{leadsAroundList, isRemark, isUnnumberedHeading} {
		from, to := 0, len(blocks)
		for from < min(to, mostStraysAtAnEnd) && isStray(blocks[from]) {
			from++
		}
		for to > max(from, len(blocks)-mostStraysAtAnEnd) && isStray(blocks[to-1]) {
			to--
		}
		records, strays := blocks[from:to], slices.Concat(blocks[:from], blocks[to:])
		standsOut := func(stray *element) bool {
			s, ok := strayStep(stray)
			return ok && !slices.ContainsFunc(records, s.test)
		}
		if len(records) >= max(fewestRecords, len(strays)) && every(strays, standsOut) && !slices.ContainsFunc(records, isStray) {
			blocks = records
		}
	}
	return withoutIntroduction(blocks)
}

// leadsAroundList reports whether e is a short link that turns the page, sorts
// the list or goes up a folder.
func leadsAroundList(e *element) bool {
	const longest = 16
	if e.links != 1 || e.size() > longest || e.size() > e.linkSize+1 {
		return false
	}
	href := linkIn(e).attr("href")
	goesUp := href == "../" || strings.HasPrefix(e.squashed(), "parentdirectory")
	return goesUp || strings.HasPrefix(href, "?") || isAddress(href) && paging.IsPaged("https://host/"+href)
}

func linkIn(e *element) *element {
	return e.subtree()[slices.IndexFunc(e.subtree(), (*element).isLink)]
}

// isRemark reports whether e is a paragraph of sentences that starts with no link,
// and offers no document.
func isRemark(e *element) bool {
	return e.tag == "p" && e.size() > 0 && startsBare(e) && strings.ContainsAny(e.doc.text[e.to-1:e.to], ".:!") &&
		!slices.ContainsFunc(e.firstElements(), func(d *element) bool { return d.isLink() && leadsToFile(d) })
}

var ordinal = lazy.Regexp(`^(?:#\d|\d{1,3}[.):]\D)`)

// isUnnumberedHeading reports whether e is like the "Summary" after "9." and "10.".
func isUnnumberedHeading(e *element) bool {
	return e.isHeading() && !ordinal().MatchString(e.squashed())
}

// withoutIntroduction returns some blocks, less a first one that is running text
// and has the heading of a section after it.
func withoutIntroduction(blocks []*element) []*element {
	if len(blocks) > 3 && startsBare(blocks[0]) && !startsBare(blocks[1]) && blocks[1].prev != nil && isSectionHeading(blocks[1].prev) {
		return blocks[1:]
	}
	return blocks
}

// strayStep returns a test that a stray passes, by where it leads or how it starts.
// To name what is left out loses no record that a later page writes in another way.
func strayStep(e *element) (step, bool) {
	switch {
	case isRemark(e) || isUnnumberedHeading(e):
		return openingStep(e)
	case !leadsAroundList(e) || strings.ContainsFunc(linkIn(e).attr("href"), needsEscape):
		return step{}, false
	case e.isLink():
		return addressStep(e.attr("href")), true
	}
	return holdsStep(addressStep(linkIn(e).attr("href")), costName), true
}

// addressStep tests for links like one that leads around a list: those that only change
// the query, those that differ in a last number, or else the one address.
func addressStep(href string) step {
	start := strings.TrimRight(href, "0123456789/")
	switch {
	case strings.HasPrefix(href, "?"):
		start = "?"
	case start == "" || !hasDigit(href[len(start):]):
		return step{css: fmt.Sprintf("[href=%q]", href), cost: costName, test: attrIs("href", href)}
	}
	test := func(e *element) bool { return strings.HasPrefix(e.attr("href"), start) }
	return step{css: fmt.Sprintf("[href^=%q]", start), cost: costName, test: test}
}

var firstWords = lazy.Regexp(`^\s*([\pL\d,.:?!-]+(?: [\pL\d,.:?!-]+){0,3})\s*`)

// openingStep tests for the words that e starts with or, if it has so few, consists of.
func openingStep(e *element) (step, bool) {
	text := rawText(e)
	m := firstWords().FindStringSubmatch(text)
	if m == nil {
		return step{}, false
	}
	pattern := `^\s*` + regexp.QuoteMeta(m[1])
	if m[0] == text {
		pattern += `\s*$`
	}
	start, opening := squash(m[1]), regexp.MustCompile(pattern)
	test := func(o *element) bool {
		return strings.HasPrefix(o.doc.text[o.from:o.to], start) && opening.MatchString(rawText(o))
	}
	return step{css: ":matches(" + pattern + ")", cost: costStyling, test: test}, true
}

// withoutAdverts returns some blocks, less those that their class, or the heading of
// their section, calls advertising.
func withoutAdverts(blocks []*element) (kept []*element) {
	areFew := 3*count(blocks, isNamedAdvert) < len(blocks) // on a site of small ads, all are
	var advertsIn *element
	for i, block := range blocks {
		if i == 0 || block.parent != blocks[i-1].parent {
			advertsIn = nil
			if isAdvertsHeading(block.prev) || isAdvertsHeading(block.parent.prev) {
				advertsIn = block.parent
			}
		}
		if isAdvert := block.parent == advertsIn || areFew && isNamedAdvert(block); !isAdvert {
			kept = append(kept, block)
		}
	}
	return kept
}

// isNamedAdvert reports whether e has a class such as "ad" or "result--ad". One such as
// "top-ad" is on a record that its owner has paid to show first.
func isNamedAdvert(e *element) bool {
	return slices.ContainsFunc(e.classes, func(class string) bool {
		return class == "ad" || class == "advertisement" || strings.HasSuffix(class, "--ad") || strings.HasSuffix(class, "_ad")
	})
}

// isAdvertsHeading reports whether e is a heading such as "Sponsored links". The
// word "Advertisement" is none: it marks a slot, which real records may follow.
func isAdvertsHeading(e *element) bool {
	return e != nil && e.size() < 30 && strings.HasPrefix(e.squashed(), "sponsored") && (e.isHeading() || isSectionHeading(e))
}
