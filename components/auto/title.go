package auto

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/trawl/trawl/internal/markup/readable"
)

// title returns the column that names each record, or nil.
func (t *table) title() *column {
	title := t.best(textCell, func(c *column) float64 {
		score := titleScore(c) * (1 + t.echoed(c))
		if c.part == 0 && c.line == nil && t.rows[0][0].isHeading() {
			score *= 2 // it is what the record starts with
		}
		return score
	})
	if captions := t.captions(); captions != nil && (title == nil || t.echoed(title) < 0.2 && inAddresses(captions) > 0.7) {
		return captions
	}
	if title != nil && title.line == nil && typical(title.cells).isHeading() {
		t.fillWithHeadings(title)
	}
	return title
}

func titleScore(c *column) float64 {
	if c.mostly(looksLikePrice) || c.others != nil || c.isBody || typical(c.cells).tag == "time" {
		return 0
	}
	e, length := typical(c.cells), float64(c.meanLength())
	score := math.Sqrt(min(length, 40)) / max(length/150, 1)
	if !c.mostly(isMostlyLetters) {
		score /= 4
	}
	if e.isHeading() || e.parent.isHeading() || e.tag == "title" {
		score *= 2.5
	}
	if hasAny(append(e.names(), e.parent.names()...), "title", "name", "headline", "heading") {
		score *= 2
	}
	switch {
	case c.label() != "":
		score /= 2
	case c.line != nil:
	case e.closest((*element).isLink) != nil || e.linkSize == e.size():
		score *= 3
	case e.linkSize > 0:
		score /= 2 // it holds the title
	case e.is("b", "strong"):
		score *= 1.5
	}
	if c.mostly(isAddressAsText) {
		score /= 4
	}
	return score
}

// isAddressAsText reports whether a text is the address of a site or of a mailbox.
func isAddressAsText(text string) bool {
	return strings.Contains(text, "://") || strings.HasPrefix(text, "www.") || strings.Index(text, "@") > 0 && !strings.Contains(text, " ")
}

func isMostlyLetters(text string) bool {
	runes := []rune(text)
	return count(runes, unicode.IsLetter) > count(runes, unicode.IsDigit)
}

// echoed returns the share of a column's values that their record repeats, in the
// address of a link or in the words for those who cannot see it.
func (t *table) echoed(c *column) float64 {
	echoes := 0
	for row, value := range c.values {
		words := readable.LettersAndDigits(value)
		repeats := func(e *element) bool {
			return e.is("a", "img") && (isSlugOf(e, words) || readable.LettersAndDigits(e.attr("alt")) == words || readable.LettersAndDigits(e.attr("aria-label")) == words)
		}
		if len(words) > 5 && slices.ContainsFunc(t.rows[row][0].firstElements(), repeats) {
			echoes++
		}
	}
	return float64(echoes) / float64(len(c.values))
}

// isSlugOf reports whether a part of a link's path is some words and little else.
func isSlugOf(link *element, words string) bool {
	path, _, _ := strings.Cut(link.attr("href"), "?")
	for part := range strings.SplitSeq(path, "/") {
		if len(part) >= len(words) && len(part) < 2*len(words)+10 && strings.Contains(readable.LettersAndDigits(part), words) {
			return true
		}
	}
	return false
}

// captions returns the alt texts of the records' pictures, if each has its own.
// A record that shows its name only in a picture has it there.
func (t *table) captions() *column {
	pictures := t.best(imageCell, imageScore)
	if pictures == nil {
		return nil
	}
	c := &column{part: pictures.part, suffix: "::attr(alt)", cells: pictures.cells}
	c.readWith(func(e *element) string { return strings.TrimSpace(e.attr("alt")) })
	isShown := func(shown *column) bool { return shown.kind == textCell && c.repeats(shown) }
	if 10*c.distinct() < 9*len(t.rows) || slices.ContainsFunc(t.columns, isShown) {
		return nil
	}
	return c
}

// inAddresses returns the share of the values that are in the address of the link around their cell.
func inAddresses(c *column) float64 {
	found := 0
	for row, e := range c.cells {
		if link := e.closest((*element).isLink); link != nil && c.values[row] != "" && isSlugOf(link, readable.LettersAndDigits(c.values[row])) {
			found++
		}
	}
	return float64(found) / float64(len(c.cells))
}

// fillWithHeadings gives each record that has no title its first heading, which
// is of another level or class than the others'.
func (t *table) fillWithHeadings(title *column) {
	for row, parts := range t.rows {
		if title.cells[row] != nil {
			continue
		}
		inside := parts[title.part].firstElements()[1:]
		if i := slices.IndexFunc(inside, func(e *element) bool { return e.isHeading() && e.size() > 0 && !e.hidden }); i >= 0 {
			title.cells[row], title.values[row] = inside[i], inside[i].text()
		}
	}
}

// inFull returns a column of titles with those that the page cuts short taken
// whole from their title attributes, if they have them.
func (t *table) inFull(c *column) *column {
	if c == nil || c.line != nil || !slices.ContainsFunc(c.values, func(v string) bool { return strings.HasSuffix(v, "...") || strings.HasSuffix(v, "…") }) {
		return c
	}
	full := &column{part: c.part, suffix: "::attr(title)", cells: make([]*element, len(c.cells)), values: make([]string, len(c.cells))}
	for i, e := range c.cells {
		if e == nil {
			continue
		}
		start := squash(strings.TrimRight(c.values[i], ".…"))
		at := slices.IndexFunc(e.subtree(), func(d *element) bool { return strings.HasPrefix(squash(d.attr("title")), start) })
		if at < 0 {
			return c
		}
		full.cells[i], full.values[i] = e.subtree()[at], e.subtree()[at].attr("title")
	}
	return full
}
