package auto

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/trawl/trawl/components/parser"
	"github.com/trawl/trawl/internal/naming"
)

// maxColumns bounds the columns of a list that has no header.
const maxColumns = 12

// fields returns a field for each column that is worth having.
func (t *table) fields() (fields []parser.Field) {
	columns := t.namedByHeaders()
	if len(columns) == 0 {
		columns = t.namedByRoles()
	}
	names := naming.Columns{}
	for _, c := range columns {
		var f parser.Field
		var hint string
		if c.line != nil {
			f.Selector, f.Pattern = c.line.xpath, c.line.pattern
		} else {
			f.Selector, hint = t.selector(c)
		}
		if f.Selector == "" || slices.ContainsFunc(fields, func(o parser.Field) bool {
			return o.Selector == f.Selector && (o.Type == "url") == (c.kind != textCell)
		}) {
			continue
		}
		if label := c.cutLabel(); label != "" {
			f.Pattern, c.name = afterLabel, cmp.Or(c.name, fieldName(label))
		}
		c.setType(&f)
		name := cmp.Or(c.name, c.ownName(hint, f.Type))
		if isBracketedCount(cmp.Or(c.values...)) && c.name == "" && !strings.Contains(name, "count") {
			name += "_count" // the (12) beside a rating is no rating
		}
		f.Name = names.Next(name)
		fields = append(fields, f)
	}
	return fields
}

// namedByHeaders returns every column of a table with a header, and their links.
func (t *table) namedByHeaders() (kept []*column) {
	if t.headers == nil {
		return nil
	}
	hasURL := false
	for _, c := range t.columns {
		row := slices.IndexFunc(c.cells, func(e *element) bool { return e != nil })
		block := t.rows[row][0]
		place := slices.IndexFunc(block.children, func(cell *element) bool { return cell.holds(c.cells[row]) })
		if c.part > 0 || place < 0 || place >= len(t.headers) {
			continue
		}
		header := plainName(t.headers[place])
		switch {
		case c.kind == textCell && !isCell(c.cells[row]):
			if c.distinct() < 2 || 2*len(c.filled()) < len(t.rows) {
				continue
			}
			c.name = strings.TrimSpace(header + " link")
		case c.kind == textCell && (header != "" || c.distinct() > 1):
			c.name = cmp.Or(header, "text")
			c.suffix = ""
			c.readWith((*element).text)
		case c.kind == textCell || t.isNoise(c, kept):
			continue
		case c.kind == imageCell:
			c.name = cmp.Or(header, "image")
		case hasURL:
			c.name = strings.TrimSpace(header + " url")
		default:
			c.name, hasURL = "url", true
		}
		kept = append(kept, c)
	}
	return kept
}

// namedByRoles returns the title, the link, the prices and the picture, then the
// other columns that say something.
func (t *table) namedByRoles() (kept []*column) {
	keep := func(c *column, name string) {
		if c != nil {
			c.name, c.essential = name, name == "title" || name == "url"
			kept = append(kept, c)
		}
	}
	price, oldPrice := t.prices()
	title := t.best(textCell, titleScore)
	keep(t.inFull(title), "title")
	keep(t.best(linkCell, func(c *column) float64 { return linkScore(c, title) }), "url")
	keep(price, "price")
	keep(oldPrice, "old_price")
	keep(t.best(imageCell, imageScore), "image")
	for _, c := range t.columns {
		switch {
		case len(kept) == maxColumns || c == title || c.kind == imageCell || slices.Contains(kept, c) || t.isNoise(c, kept):
		case c.kind == textCell && (price == nil || !c.mostly(looksLikePrice)):
			keep(c, "")
		case c.kind == linkCell && c.mostly(isFileLink):
			keep(c, "file")
		case c.kind == linkCell && c.isInDataCell(t):
			keep(c, "url")
		}
	}
	return kept
}

// best returns the column of a kind with the highest score, or nil if none is
// both filled and varied.
func (t *table) best(kind cellKind, score func(*column) float64) (best *column) {
	highest, earlier := 0.0, 0
	for _, c := range t.columns {
		if c.kind != kind || c.distinct() < 2 || 3*len(c.filled()) < len(t.rows) {
			continue
		}
		filled, varied := float64(len(c.filled()))/float64(len(t.rows)), float64(c.distinct())/float64(len(c.filled()))
		if s := score(c) * filled * filled * varied / (1 + float64(earlier)/4); s > highest {
			best, highest = c, s
		}
		if filled > 0.8 && c.meanLength() > 8 {
			earlier++
		}
	}
	return best
}

func titleScore(c *column) float64 {
	if c.mostly(looksLikePrice) || c.others != nil {
		return 0
	}
	e, length := typical(c.cells), float64(c.meanLength())
	score := math.Sqrt(min(length, 40)) / max(length/150, 1)
	if e.isHeading() || e.parent.isHeading() || e.tag == "title" {
		score *= 2.5
	}
	if hasAny(append(e.names(), e.parent.names()...), "title", "name", "headline", "heading") {
		score *= 2
	}
	switch {
	case c.label() != "":
		score /= 2
	case c.line != nil && strings.Contains(c.line.xpath, "preceding"):
		score *= 1.5 // the record's first line
	case c.line != nil:
	case e.closest((*element).isLink) != nil || e.linkSize == e.size():
		score *= 3
	case e.linkSize > 0:
		score /= 2 // it holds the title
	case e.is("b", "strong"):
		score *= 1.5
	}
	if c.mostly(func(text string) bool { return strings.Contains(text, "://") || strings.HasPrefix(text, "www.") }) {
		score /= 4
	}
	return score
}

func linkScore(c, title *column) float64 {
	for i, link := range c.cells {
		if title != nil && link != nil && title.cells[i] != nil && (link.holds(title.cells[i]) || title.cells[i].holds(link)) {
			return 3
		}
	}
	return 1
}

func imageScore(c *column) float64 {
	width, err := strconv.Atoi(typical(c.cells).attr("width"))
	if err == nil && width < 32 || 3*c.distinct() < len(c.filled()) {
		return 0 // icons
	}
	return 1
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

// isNoise reports whether a column is rare, never changes, numbers the rows, or
// repeats one that is kept.
func (t *table) isNoise(c *column, kept []*column) bool {
	filled := c.filled()
	if 4*len(filled) < len(t.rows) || c.distinct() == 0 || len(filled) == 1 && len(t.rows) > 2 {
		return true
	}
	// What is the same on this page may differ on the next, if its name says so.
	if every(filled, func(e *element) bool { return strings.HasSuffix(e.squashed(), ":") }) && c.line == nil {
		return true // labels
	}
	if c.distinct() == 1 && (c.kind != textCell || isLabel(filled[0]) || !hasAny(filled[0].names(), "stock", "availability", "status", "date", "author", "brand", "category", "rating")) {
		return true
	}
	if c.kind == textCell && (c.countsRows() || c.isCallToAction()) {
		return true
	}
	return slices.ContainsFunc(kept, c.repeats)
}

func (c *column) countsRows() bool {
	previous := 0
	for _, value := range c.values {
		n, err := strconv.Atoi(strings.Trim(value, ".)#: "))
		if err != nil || n <= previous || previous > 0 && len(c.values) < maxRows && n != previous+1 {
			return false
		}
		previous = n
	}
	return len(c.values) > 2 && (len(c.values) < maxRows || strings.HasPrefix(c.values[0], "1"))
}

// isCallToAction reports whether the cells are links that say what to do, as buttons do.
func (c *column) isCallToAction() bool {
	e := typical(c.cells)
	if hasAny(append(e.names(), e.parent.names()...), "button", "btn", "cta", "cart", "wishlist", "quickview", "compare") {
		return true
	}
	targets := map[string]bool{}
	for _, cell := range c.filled() {
		targets[cell.attr("href")] = true
	}
	return c.line == nil && len(targets) >= 3*c.distinct() // the same few words for every record's link
}

// repeats reports whether most of c's values add nothing to another column's.
func (c *column) repeats(other *column) bool {
	same := 0
	for i, value := range c.values {
		if value == "" || other.values[i] == "" {
			continue
		}
		inside := c.kind == textCell && other.kind == textCell && other.suffix == "" && other.line == nil && other.cells[i].holds(c.cells[i])
		if inside || squash(value) == squash(other.values[i]) || other.kind == linkCell && len(value) > 12 && strings.Contains(other.values[i], value) {
			same++
		}
	}
	return 10*same >= 7*len(c.filled())
}

func (c *column) mostly(test func(string) bool) bool {
	return 2*count(c.values, test) > len(c.filled())
}

// isInDataCell reports whether the cells are links of their own in the rows of a
// table with no classes, where nothing tells which link is the record's.
func (c *column) isInDataCell(t *table) bool {
	row := t.rows[0][0]
	return row.tag == "tr" && len(row.children) > 2 && row.links <= len(row.children) && typical(c.cells).size() > 0
}

func isFileLink(href string) bool {
	path, _, _ := strings.Cut(strings.ToLower(href), "?")
	return slices.Contains([]string{"pdf", "doc", "docx", "xls", "xlsx", "csv", "zip", "mp3", "mp4"}, path[strings.LastIndex(path, ".")+1:])
}

// cutLabel takes off a label that all of the values start with, and returns it.
func (c *column) cutLabel() string {
	first := cmp.Or(c.values...)
	label, _, found := strings.Cut(first, ": ")
	hasLabel := func(value string) bool { return value == "" || strings.HasPrefix(value, label+": ") }
	if !found || c.kind != textCell || c.line != nil || c.name != "" || !patterns().label.MatchString(label) || !every(c.values, hasLabel) {
		return ""
	}
	for i, value := range c.values {
		c.values[i] = strings.TrimPrefix(value, label+": ")
	}
	return label
}

// ownName names a column by its label, by what its selector calls it, or by its values.
func (c *column) ownName(hint, typ string) string {
	e := typical(c.cells)
	if c.label() != "" {
		return fieldName(c.label())
	}
	for _, label := range []*element{e.prev, cmp.Or(e.children...)} {
		if c.line == nil && label != nil && isLabel(label) && label.size() < 30 && hasWords(label.text()) && c.allFollow(label) {
			return fieldName(label.text())
		}
	}
	if c.line == nil {
		hint = cmp.Or(hint, e.mainClass())
	}
	if hint == e.tag && e.node.Namespace == "" {
		hint = ""
	}
	switch telling := slices.DeleteFunc(words(hint), isEmptyWord); {
	case (typ == "date" || typ == "time") && !hasAny(telling, "published", "updated", "created", "modified", "start", "end"):
		return "date"
	case c.mostly(looksLikePrice) && len(telling) == 0:
		return "price"
	case len(telling) > 0:
		return fieldName(strings.Join(telling, " "))
	case c.meanLength() > 60:
		return "description"
	case typ == "int" || typ == "float":
		return "number"
	}
	return "text"
}

// allFollow reports whether each of the cells comes after, or starts with, the same label.
func (c *column) allFollow(label *element) bool {
	return every(c.filled(), func(e *element) bool {
		return e.prev != nil && e.prev.squashed() == label.squashed() || strings.HasPrefix(e.squashed(), label.squashed())
	})
}

// isEmptyWord reports whether a word in a class tells nothing about a value.
func isEmptyWord(word string) bool {
	return len(word) < 3 || slices.Contains([]string{
		"product", "products", "item", "card", "tile", "result", "post", "entry", "list", "grid", "content", "inner", "wrapper", "container",
		"text", "value", "field", "link", "block", "box", "info", "body", "small", "caption", "typography", "root", "views", "icon", "large",
	}, word)
}
