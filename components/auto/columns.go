package auto

import (
	"cmp"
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
	if t.section != nil && !t.isNoise(t.section, columns) {
		columns = append(columns, t.section)
	}
	names := naming.Columns{}
	for _, c := range columns {
		var f parser.Field
		var hint string
		if c.line != nil {
			f.Selector, f.Pattern = c.line.xpath, c.line.pattern
		} else {
			f.Selector, hint = t.selector(c)
			f.Pattern = c.pattern
		}
		if f.Selector == "" || slices.ContainsFunc(fields, func(o parser.Field) bool {
			return o.Selector == f.Selector && (o.Type == "url") == (c.kind != textCell)
		}) {
			continue
		}
		if c.name == "old_price" && !slices.ContainsFunc(fields, func(o parser.Field) bool { return o.Name == "price" }) {
			continue // alone, it would be taken for the price
		}
		if label := c.cutLabel(); label != "" {
			f.Pattern, c.name = afterLabel, fieldName(label)
		} else if unit := c.cutUnit(); unit != "" {
			// The unit is in the pattern, so that a later "1.2k reviews" or "2 weeks" is not taken for one of these.
			f.Pattern, c.name = `(?i)^([\d.,]+) `+strings.TrimSuffix(unit, "s"), fieldName(unit)
		}
		c.name = cmp.Or(c.name, t.nameByMark(c))
		c.setType(&f)
		name := cmp.Or(c.name, c.ownName(cmp.Or(t.classOfPart(c, columns), hint), f.Type))
		if name == "number" && f.Type == "int" && len(fields) > 0 && fields[len(fields)-1].Name == "rating" {
			name = "reviews"
		}
		if (name == "text" || name == "number") && c.name == "" && 2*len(c.filled()) <= len(t.rows) {
			continue // neither the markup nor most records have a use for it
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
	columns, hasURL := slices.Clone(t.columns), false
	slices.SortStableFunc(columns, func(a, b *column) int { return cmp.Or(a.part-b.part, t.placeOf(a)-t.placeOf(b)) })
	for _, c := range columns {
		place := t.placeOf(c)
		if c.part > 0 && c.kind == textCell && 2*len(c.filled()) > len(t.rows) && !t.isNoise(c, kept) {
			kept = append(kept, c) // from a row of details under each record's own
		}
		if c.part > 0 || place < 0 && c.kind != linkCell || place >= len(t.headers) && t.captionOver(t.cellOf(c)).text == "" {
			continue
		}
		header := ""
		if place >= 0 {
			header = plainName(cmp.Or(t.captionOver(t.cellOf(c)).text, t.headers[min(place, len(t.headers)-1)]))
		}
		if link := cmp.Or(c.cells...); c.kind == linkCell && t.markOf(link).kind == byWords {
			c.name = plainName(link.text()) + " url" // one of several in its cell
			kept = append(kept, c)
			continue
		}
		switch {
		case c.kind == textCell && !slices.Contains(t.group.blocks, cmp.Or(c.cells...).parent):
			if c.distinct() < 2 || 2*len(c.filled()) < len(t.rows) || t.markOf(typical(c.cells)).kind == byWords {
				continue
			}
			c.name = strings.TrimSpace(header + " link")
		case c.kind == textCell && (header != "" || c.distinct() > 1):
			c.name = cmp.Or(header, "text")
			c.readWhole()
		case c.kind == textCell || c.kind == imageCell && imageScore(c) == 0 || t.isNoise(c, kept) && !t.isOnlyLink(c):
			continue
		case c.kind == imageCell && (count(t.headers, func(o string) bool { return plainName(o) == header }) > 1 || typical(c.cells).parent.size() > 0):
			c.name = strings.TrimSpace(header + " image")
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

// cellOf returns the table's cell that the first of a column's values is in, or nil if that is a whole row.
func (t *table) cellOf(c *column) *element {
	row := slices.IndexFunc(c.cells, func(e *element) bool { return e != nil })
	return c.cells[row].branchOf(t.rows[row][0])
}

// placeOf returns the number of that cell's column, from 0, or -1.
func (t *table) placeOf(c *column) int {
	if cell := t.cellOf(c); cell != nil {
		return cell.column - 1
	}
	return -1
}

// isOnlyLink reports whether a column has a few links that make up their cells, under
// a header of their own. However rare, they are all that the table says there.
func (t *table) isOnlyLink(c *column) bool {
	isAlone := func(link *element) bool {
		cell := link.closest(isCell)
		return cell != nil && cell.links == 1 && cell.size() == link.size()
	}
	return c.kind == linkCell && t.cellOf(c) != nil && t.captionOver(t.cellOf(c)).text != "" && c.distinct() == len(c.filled()) &&
		4*len(c.filled()) < len(t.rows) && every(c.filled(), isAlone)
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
	title := t.title()
	keep(t.inFull(title), "title")
	keep(t.best(linkCell, func(c *column) float64 { return linkScore(c, title) }), "url")
	keep(price, "price")
	keep(oldPrice, "old_price")
	keep(t.best(imageCell, imageScore), "image")
	t.joinSeries(title)
	for _, c := range t.columns {
		switch {
		case len(kept) == maxColumns || c == title || c.kind == imageCell || slices.Contains(kept, c) || t.isNoise(c, kept):
		case price != nil && c.mostly(isBracketedCount):
			keep(c, "reviews")
		case c.kind == textCell && (price == nil || !c.isAboutPrice()):
			keep(c, c.name)
		case c.kind == linkCell && leadsToFile(typical(c.cells)):
			keep(c, "file")
		case c.kind == linkCell && c.isInDataCell(t):
			keep(c, "url")
		}
	}
	return kept
}

// joinSeries makes one list of the cells that records have more or fewer of, such as
// authors or bullets, in place of a column for the first, the second and so on.
func (t *table) joinSeries(title *column) {
	for _, first := range slices.Clone(t.columns) {
		if first.kind != textCell || first.line != nil || t.byKey[first.series+"#0"] != first || title != nil && title.series == first.series {
			continue
		}
		isLater := func(c *column) bool { return c != first && c.series == first.series }
		later := slices.DeleteFunc(slices.Clone(t.columns), func(c *column) bool { return !isLater(c) })
		if len(later) == 0 {
			continue
		}
		e := typical(first.cells)
		top := t.rows[slices.Index(first.cells, e)][first.part]
		isItem := e.tag == "li" || e.parent.tag == "li" && e.parent != top
		shifts := t.goesByShiftingPlace(first) || top.isStretch && top.isParentOf(e) && len(later[len(later)-1].filled()) < len(first.filled())
		varies := len(later) > 1 && len(later[len(later)-1].filled()) < len(later[0].filled())
		isParagraph := e.tag == "p" && first.meanLength() > 60
		if !isItem && !shifts && (!varies || e.mainClass() == "" && e.tag != "a" && !isParagraph) || !every(later, first.hasPeersIn) {
			continue
		}
		joined := *first
		for _, c := range later {
			joined.others = slices.Concat(joined.others, c.filled(), c.others)
		}
		if isParagraph {
			joined.readWhole()
		}
		// Paragraphs that no selector gives as one list are better apart than lost.
		if !isParagraph || t.canSelect(&joined) {
			*first, t.columns = joined, slices.DeleteFunc(t.columns, isLater)
		}
	}
}

// hasPeersIn reports whether each cell of a later column is a sibling or a cousin of c's.
func (c *column) hasPeersIn(later *column) bool {
	for i, e := range later.cells {
		if e != nil && (c.cells[i] == nil || c.cells[i].parent.parent != e.parent.parent) {
			return false
		}
	}
	return true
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

func linkScore(c, title *column) float64 {
	for i, link := range c.cells {
		if title == nil || !link.overlaps(title.cells[i]) {
			continue
		}
		if next := link.next; next != nil && link.isLink() && strings.HasPrefix(next.attr("href"), link.attr("href")+"/") {
			return 2 // it is the owner's, in "owner / name"
		}
		return 3
	}
	if isInSentence(typical(c.cells)) {
		return 0.5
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

func (c *column) mostly(test func(string) bool) bool {
	return 2*count(c.values, test) > len(c.filled())
}

// isInDataCell reports whether the cells are links of their own in the rows of a
// table with no classes, where nothing tells which link is the record's.
func (c *column) isInDataCell(t *table) bool {
	row := t.rows[0][0]
	return c.part == 0 && row.tag == "tr" && len(row.children) > 2 && row.links <= len(row.children) && typical(c.cells).size() > 0
}
