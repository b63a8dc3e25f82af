package auto

import (
	"cmp"
	"slices"
	"strings"
)

// selector returns what picks a column's cells out of the blocks, or "" if
// nothing does so reliably, and what the markup calls the cells.
func (t *table) selector(c *column) (css, name string) {
	row := slices.IndexFunc(c.cells, func(e *element) bool { return e != nil })
	prefix, starts := t.startOf(c, row)
	if c.cells[row] == starts[row] {
		return strings.TrimSpace(cmp.Or(prefix, ":scope")) + c.suffix, ""
	}
	example := typical(c.cells)
	// A record with no cell may have the value in another form, unless its other parts are known to look alike.
	isOpen := c.essential && !c.hasGaps && (c.name == "title" || c.name == "url" || c.name == "" && len(t.marks) == 0 && !t.shared[example.partName()])
	var scopes, wanted []*element
	for i, start := range starts {
		switch {
		case start == nil || c.cells[i] == nil && isOpen:
		case c.cells[i] == start:
			scopes, wanted = append(scopes, start), append(wanted, nil)
		default:
			scopes, wanted = append(scopes, start), append(wanted, c.cells[i])
		}
	}
	hints := t.markSteps(example, starts[slices.Index(c.cells, example)])
	if c.kind == linkCell && example.isLink() {
		hints = append(hints, step{css: "[href]", cost: costCommonTag, test: func(e *element) bool { return e.attr("href") != "" }})
	}
	if c.others != nil {
		all := append(c.filled(), c.others...)
		slices.SortFunc(all, byIndex)
		chosen := chooseAll(scopes, all, hints...)
		if !c.essential && chosen.loss > lossWrong {
			return "", ""
		}
		return prefix + chosen.chain.String() + c.suffix, chosen.chain.name()
	}
	paths, name := c.paths(scopes, wanted, hints)
	for i := range paths {
		paths[i] = prefix + paths[i] + c.suffix
	}
	return strings.Join(paths, ", "), name
}

// paths returns the selectors that together give the wanted cells, and what they call those.
func (c *column) paths(scopes, wanted []*element, hints []step) (paths []string, name string) {
	if paths := c.pathsInPriceBoxes(scopes, wanted); paths != nil {
		return paths, ""
	}
	choices := c.cover(scopes, wanted, hints...)
	if byPrice := priceSteps(typical(c.cells)); choices == nil && byPrice != nil {
		choices = c.cover(scopes, wanted, byPrice...)
	}
	if choices == nil && c.name == "price" && c.suffix == "" {
		choices = c.cover(scopes, amountsIn(wanted))
	}
	for _, choice := range choices {
		paths, name = append(paths, choice.chain.String()), cmp.Or(name, choice.chain.name())
	}
	return paths, name
}

func (t *table) canSelect(c *column) bool {
	css, _ := t.selector(c)
	return css != ""
}

// startOf returns where a column's selector starts from in each row, or nil, and how
// it gets there from the block. The given row has a cell.
func (t *table) startOf(c *column, row int) (path string, starts []*element) {
	if path, cells := t.cellPath(c, row); path != "" {
		return path, cells
	}
	starts = make([]*element, len(t.rows))
	for i, parts := range t.rows {
		starts[i] = parts[c.part]
	}
	if c.part > 0 {
		path = t.until()
	}
	return path, starts
}

// cover returns a selector for the wanted cells, and a second one if the cells
// of some blocks are written another way, as a price on sale is. Unless the
// column is essential, it returns none rather than one that takes other values.
func (c *column) cover(blocks, wanted []*element, hints ...step) []choice {
	first := chooseFirst(blocks, wanted, hints...)
	rest := make([]*element, len(wanted))
	wrong := 0
	for i, block := range blocks {
		switch got := first.firstIn(block); {
		case got == nil:
			rest[i] = wanted[i]
		case wanted[i] == nil && c.kind == textCell && got.size() == 0:
		case wanted[i] == nil && c.part > 0 && c.kind == textCell && got.mainClass() != "" && isLike(got, typical(wanted)) && !hasWords(got.ownText()):
			// It is the same part, with all of its words in children.
		case wanted[i] == nil && c.name == "price" && !looksLikePrice(got.text()) && !first.chain.isPositional():
			// Words such as "Sold out" stand in for the price.
		case got != wanted[i] && (wanted[i] == nil || got.squashed() != wanted[i].squashed()):
			wrong++
		}
	}
	if !c.essential && 10*wrong > len(blocks) || c.name == "url" && 2*wrong > len(blocks) {
		return nil
	}
	if cmp.Or(rest...) == nil {
		return []choice{first}
	}
	second := chooseFirst(blocks, rest)
	if len(second.matches) == 1 && second.chain.some(func(s step) bool { return s.cost == costGenerated }) {
		return []choice{first} // it goes by a name that only one record has
	}
	for i, block := range blocks {
		if got := second.firstIn(block); got != nil && (wanted[i] == nil || got.index < wanted[i].index) {
			return []choice{first}
		}
	}
	return []choice{first, second}
}
