package auto

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/net/html"

	"github.com/trawl/trawl/internal/markup/readable"
)

// A table is a sample of a list's records, with their values aligned in columns.
type table struct {
	group      *group
	rows       [][]*element           // each block, then the stretch after it if records have one
	headers    []string               // by column, if the blocks are rows under a header
	captionsIn map[*element][]caption // by section, since a page's tables may differ
	columns    []*column              // in the order met
	section    *column                // the heading over each record, if they come in sections
	byKey      map[string]*column
	marks      map[mark]bool   // that tell the parts of a record apart
	shared     map[string]bool // the classes that several of its parts have
	bodies     map[string]bool // the classes of the elements that hold a text of several paragraphs
}

// A column is the elements that stand in the same place in each record.
type column struct {
	kind    cellKind
	part    int        // 0 for the block, or 1 for its stretch
	cells   []*element // by row; nil where the record has none
	others  []*element // the further cells of a row, if they make a list, as tags do
	suffix  string     // picks the value out of a cell, as ::text does
	pattern string     // picks it out of that text
	line    *line      // if set, the value is a line of bare text in the cell
	values  []string
	name    string
	isBody  bool   // each cell is a text of paragraphs
	series  string // what it shares with the columns of a record's further cells of the kind
	// essential is set if a record without a cell may have the value in some other form.
	essential bool
	hasGaps   bool // a record without a cell must give no value, even so
}

type cellKind int

const (
	textCell cellKind = iota
	linkCell
	imageCell
)

// maxRows is how many records the columns are worked out from.
const maxRows = 30

// sampleOfRecords returns a table of some of a group's records, with no columns yet.
func sampleOfRecords(g *group, sample []int) *table {
	t := &table{group: g, rows: g.rows(sample), headers: headersOf(g.blocks[0]), captionsIn: map[*element][]caption{}, byKey: map[string]*column{}}
	t.marks = usualMarks(t.rows)
	t.shared = t.sharedClasses()
	return t
}

// newTable returns a table of a group's records, with its columns.
func newTable(g *group) *table {
	t := sampleOfRecords(g, spread(len(g.blocks), maxRows))
	t.bodies, t.section = bodyClasses(t.rows), g.sectionColumn()
	for row, parts := range t.rows {
		for part, e := range parts {
			r := rowReader{table: t, row: row, part: part, top: e, last: e.index + len(e.firstElements()), met: map[string]int{}}
			r.read(e, false)
		}
	}
	for _, c := range t.columns {
		c.readValues()
	}
	if t.headers == nil {
		t.addLines()
		t.dropContainers()
	}
	return t
}

// bodyClasses returns the classes of the elements that have more paragraphs in one
// record than in another, as the text of a post does.
func bodyClasses(rows [][]*element) map[string]bool {
	bodies, usual := map[string]bool{}, map[string]int{}
	for _, parts := range rows {
		for _, e := range parts[0].firstElements()[1:] {
			n := count(e.children, func(child *element) bool { return child.tag == "p" && len(child.classes) == 0 })
			class := e.mainClass()
			if n == 0 || class == "" || 2*e.linkSize > e.size() {
				continue
			}
			startsWithTitle := slices.ContainsFunc(e.firstElements(), func(d *element) bool {
				return d.from == e.from && d.size() > 0 && (d.isHeading() || d.isLink())
			})
			if before := usual[class]; before > 0 && before != n && e.size() > 200 && !startsWithTitle {
				bodies[class] = true
			}
			usual[class] = n
		}
	}
	return bodies
}

func hasParagraphs(e *element) bool {
	return slices.ContainsFunc(e.children, func(child *element) bool { return child.tag == "p" })
}

// A rowReader adds the values of one part of a record to a table.
type rowReader struct {
	table     *table
	row, part int
	top       *element       // the part
	last      int            // the index of the last element to look at
	met       map[string]int // how often each key was
}

// read adds the values in e. If inText is set, its text is part of a value already.
func (r rowReader) read(e *element, inText bool) {
	top := r.top
	if e != top && isHidden(e) || e.index > r.last {
		return
	}
	if r.readSection(e) {
		return
	}
	if to, ok := destinationOf(e); ok && (r.part == 0 || !isInSentence(e)) {
		r.add(linkCell, r.linkKey(e)+to.suffix, e)
	}
	if isControl(e) {
		return
	}
	if e.tag == "img" {
		r.add(imageCell, r.keyOf(e), e)
	}
	whole := isOneValue(e) || r.table.bodies[e.mainClass()] || r.table.headers != nil && e.parent == top
	leadsCell := r.table.headers != nil && e != top && e.isLink() && 3*e.size() < 2*e.branchOf(top).size()
	if e.size() > 0 && (leadsCell || !inText && (whole || hasWords(e.ownText()))) {
		r.add(textCell, r.keyOf(e), e)
	}
	isLeadIn := strings.HasSuffix(e.squashed(), ":") // whose only value may be the name in "<b>Ann</b> says:"
	for _, child := range e.children {
		isStressed := isEmphasis(child) && isInLine(child) && !isLeadIn
		r.read(child, inText || whole || isStressed || isInSentence(child))
	}
}

// readSection reports whether e is a subheading that several records have, or the list under
// one. It adds the list's items to a column that the heading names.
func (r rowReader) readSection(e *element) bool {
	if e.isHeading() {
		return e.next != nil && r.table.markOf(e.next).kind == byHeading
	}
	if listHeading(e) == "" || r.table.markOf(e).kind != byHeading {
		return false
	}
	c := r.add(textCell, r.keyOf(e), e.children[0])
	c.name, c.others = fieldName(e.prev.text()), slices.Concat(c.others, e.children[1:])
	if c.others == nil {
		c.others = []*element{} // a list all the same
	}
	return true
}

// keyOf returns what an element of the part shares with its like in other records.
func (r rowReader) keyOf(e *element) string {
	if e == r.top {
		return e.tag
	}
	role, parent := r.table.roleOf(e, r.top), e.parent
	if r.top.isParentOf(e) {
		parent = r.top
	}
	switch {
	case r.table.headers != nil && !r.table.isCellOf(e, r.top):
		return r.keyOf(parent) + ">" + e.tag // within a cell, the header says what a value is
	case role.isNamed:
		return role.key
	}
	return r.keyOf(parent) + ">" + role.key
}

// linkKey returns the key of a link. In a row of several cells that is its cell,
// since people who type tables wrap each link in another way.
func (r rowReader) linkKey(e *element) string {
	if r.top.tag != "tr" || e == r.top || len(r.top.children) < 3 && !r.top.isShort && r.table.headers == nil {
		return r.keyOf(e)
	}
	return "td" + r.table.columnKey(e.branchOf(r.top)) + r.table.markOf(e).key
}

func (r rowReader) add(kind cellKind, key string, e *element) *column {
	key = strconv.Itoa(int(kind)) + strconv.Itoa(r.part) + " " + key
	if first := r.table.byKey[key+"#0"]; first != nil && kind == textCell && isListed(first.cells[r.row], e) {
		first.others = append(first.others, e)
		return first
	}
	series := key
	r.met[key]++
	key += "#" + strconv.Itoa(r.met[key]-1)
	c := r.table.byKey[key]
	if c == nil {
		c = &column{kind: kind, part: r.part, series: series, isBody: r.table.bodies[e.mainClass()], cells: make([]*element, len(r.table.rows))}
		r.table.byKey[key] = c
		r.table.columns = append(r.table.columns, c)
	}
	c.cells[r.row] = e
	return c
}

// isListed reports whether two cells are items of one list within a record.
func isListed(first, e *element) bool {
	if first == nil || first.tag != e.tag || !strings.ContainsFunc(e.squashed(), unicode.IsLetter) {
		return false
	}
	return first.parent == e.parent && e.is("li", "a") && e.mainClass() != "" && slices.Equal(first.classes, e.classes)
}

// isLabelOf reports whether a label such as "Filed:" and a value make up their parent.
func isLabelOf(label, value *element) bool {
	isSpeaker := hasSeparateParts(label) && label.ownSize > len(":") // as in "<b>Ann</b> says:"
	return label.size() < 30 && label.images == 0 && strings.HasSuffix(label.squashed(), ":") && !isSpeaker && label.size()+value.size() == value.parent.size()
}

func isCell(e *element) bool { return e.is("td", "th") }

// isInLine reports whether bare words stand right beside e.
func isInLine(e *element) bool {
	return isWords(e.node.PrevSibling) || isWords(e.node.NextSibling)
}

// isInSentence reports whether e is a few words within a long text, as a link to a source is.
func isInSentence(e *element) bool {
	const shortestText = 60
	text := e.parent
	return text.ownSize > shortestText && 2*text.ownSize > text.size() && !readable.IsBlock(e.node) && isWords(e.node.PrevSibling) && !endsLine(e.node.NextSibling)
}

// isControl reports whether e's text only says what a click does. A button that
// unfolds a record has its title, and a label with no field may hold any value.
func isControl(e *element) bool {
	switch e.tag {
	case "button":
		unfolds := e.attr("aria-expanded")+e.attr("data-toggle")+e.attr("data-bs-toggle") != "" || e.parent.isHeading()
		return !unfolds || e.size() < 12
	case "label":
		return e.attr("for") != "" || slices.ContainsFunc(e.children, isControl)
	}
	return e.is("input", "textarea") || e.attr("role") == "button" && e.size() < 30 && !e.isLink()
}

func isEmphasis(e *element) bool {
	return e.is("b", "strong", "i", "em", "u", "mark", "sup", "sub", "abbr") && !isLabel(e) && (e.links == 0 || e.size() == 0)
}

// isOneValue reports whether e's text is one value, whatever markup is in it.
func isOneValue(e *element) bool {
	if e.tag == "pre" && e.links == 0 {
		return true
	}
	wrapsDate := e.tag == "a" && e.ownSize == 0 && len(e.children) > 0 && e.children[0].tag == "time"
	if !e.isHeading() && !e.is("a", "time") || wrapsDate {
		return false
	}
	parts := count(e.descendants(), func(d *element) bool {
		return d.ownSize > 0 && !isEmphasis(d) && (readable.IsBlock(d.node) || len(d.classes) > 0 || d.isLink())
	})
	hasBlocks := slices.ContainsFunc(e.descendants(), func(d *element) bool { return d.size() > 0 && readable.IsBlock(d.node) })
	return !hasBlocks && (parts < 2 || e.ownSize > 0)
}

func hasWords(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
}

// readValues settles which part of its cells a column takes, and reads it.
func (c *column) readValues() {
	read, filled := (*element).text, c.filled()
	// One class may be on a record's text and on its title too.
	c.isBody = c.isBody && 2*count(filled, isOneValue) < len(filled) && slices.ContainsFunc(filled, hasParagraphs)
	switch {
	case c.kind == linkCell:
		first, _ := destinationOf(filled[0])
		c.suffix, c.pattern = first.suffix, first.pattern
		read = func(e *element) string {
			to, _ := destinationOf(e)
			return to.address
		}
	case c.kind == imageCell:
		read = pictureOf
	case c.isBody || c.name != "":
	case slices.ContainsFunc(filled, hasSeparateParts) && !slices.ContainsFunc(filled, isRunningText):
		c.suffix, read = "::text", (*element).ownText
	}
	c.readWith(read)
}

func (c *column) readWhole() {
	c.suffix = ""
	c.readWith((*element).text)
}

func (c *column) readWith(read func(*element) string) {
	c.values = make([]string, len(c.cells))
	for i, e := range c.cells {
		if e != nil {
			c.values[i] = read(e)
		}
	}
}

// pictureOf returns an image's address, or "" if it has only a placeholder.
func pictureOf(e *element) string {
	if address := readable.Picture(e.node); isAddress(address) {
		return address
	}
	return ""
}

// hasSeparateParts reports whether e has text in children as well as its own.
func hasSeparateParts(e *element) bool { return e.ownSize > 0 && e.ownSize < e.size() }

// isRunningText reports whether e's own text would make no sense without its children's.
func isRunningText(e *element) bool {
	if isOneValue(e) {
		return true
	}
	pieces := 0
	for n := range e.node.ChildNodes() {
		if n.Type == html.TextNode && (hasWords(n.Data) || pieces > 0 && strings.HasPrefix(n.Data, ".")) { // a full stop ends the same sentence
			pieces++
		}
	}
	return pieces > 1 || slices.ContainsFunc(e.children, func(child *element) bool { return isEmphasis(child) && isInLine(child) || isInSentence(child) })
}

// fullest returns the share of the records that the fullest named column has a value for.
func (t *table) fullest() float64 {
	most := 0
	for _, c := range t.columns {
		if c.essential || t.headers != nil {
			most = max(most, len(c.filled()))
		}
	}
	return max(float64(most)/float64(len(t.rows)), 0.5)
}

func (c *column) filled() []*element {
	return slices.DeleteFunc(slices.Clone(c.cells), func(e *element) bool { return e == nil })
}

// distinct returns how many different values the column has.
func (c *column) distinct() int {
	values := setOf(c.values)
	delete(values, "")
	return len(values)
}

func (c *column) meanLength() int {
	return len(strings.Join(c.values, "")) / max(len(c.filled()), 1)
}
