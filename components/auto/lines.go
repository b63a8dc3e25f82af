package auto

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/trawl/trawl/components/selector"
	"github.com/trawl/trawl/internal/markup/readable"
)

// A line is a value that has no element of its own: bare text between line
// breaks, perhaps after a label. Only XPath can pick it.
type line struct {
	xpath, pattern string
	label          string
}

// afterLabel takes a label off the start of a line.
const afterLabel = `:\s*(.+)`

// addLines adds a column for each line that most of the records have.
func (t *table) addLines() {
	var order []line
	holders := map[line][]*element{}
	for row, parts := range t.rows {
		findLines(parts, func(l line, holder *element) {
			if holders[l] == nil {
				order, holders[l] = append(order, l), make([]*element, len(t.rows))
			}
			holders[l][row] = holder
		})
	}
	for _, l := range order {
		c := &column{line: &l, cells: holders[l], values: make([]string, len(t.rows))}
		for _, other := range order {
			// Where a record lacks this line, its place may hold a labelled one.
			if l.label == "" && other.pattern != "" && count(holders[other], func(e *element) bool { return e != nil }) > len(t.rows)/2 {
				l.xpath += fmt.Sprintf("[not(contains(., %q))]", other.label+":")
			}
		}
		path, err := selector.Compile(l.xpath)
		if err != nil || 10*len(c.filled()) < 8*len(t.rows) && (l.label == "" || 4*len(c.filled()) < len(t.rows)) {
			continue
		}
		for row, parts := range t.rows {
			if match, found, _ := path.First(selector.HTML(parts[0].node)); found && c.cells[row] != nil {
				c.values[row] = match.Text()
				if l.pattern != "" {
					_, value, _ := strings.Cut(match.Text(), ":")
					c.values[row] = strings.TrimSpace(value)
				}
			}
		}
		t.columns = append(t.columns, c)
	}
}

// findLines calls found with each line of a record, and the element that holds it.
func findLines(parts []*element, found func(line, *element)) {
	block, breaks := parts[0], 0
	for _, l := range linesBeside(block) {
		found(l, block.parent)
	}
	for _, e := range block.firstElements()[1:] {
		if e.tag == "br" {
			breaks++
		}
		for _, l := range linesAt(e, fmt.Sprintf("(.//br)[%d]", breaks), breaks == 1) {
			found(l, e.parent)
		}
	}
	if len(parts) == 1 {
		return
	}
	breaks = 0
	for _, e := range parts[1].children {
		if e.tag != "br" {
			continue
		}
		breaks++
		if isWholeLine(e.node.NextSibling) {
			found(line{xpath: fmt.Sprintf("./following-sibling::br[%d]/following-sibling::text()[1]", breaks)}, e)
		}
	}
}

// linesBeside returns the bare texts that start and end the line that a block is on.
func linesBeside(block *element) (lines []line) {
	if before := block.node.PrevSibling; isWords(before) && endsLine(before.PrevSibling) && !endsLine(block.node) {
		lines = append(lines, line{xpath: "./preceding-sibling::node()[1]/self::text()"})
	}
	if after := block.node.NextSibling; isWords(after) && (endsLine(after.NextSibling) || block.parent.tag == "pre" && endsInBreak(after.Data)) {
		lines = append(lines, line{xpath: "./following-sibling::node()[1]/self::text()"})
	}
	return lines
}

func endsInBreak(text string) bool { return strings.HasSuffix(strings.TrimRight(text, " "), "\n") }

// linesAt returns the lines that e starts, as a break or as a label. The first
// break of a record also ends one.
func linesAt(e *element, path string, first bool) (lines []line) {
	after := e.node.NextSibling
	if e.tag != "br" {
		label := ""
		if e.size() < 30 && isLabel(e) && isWords(after) && endsLine(after.NextSibling) {
			label = e.text()
		}
		if canBeLabel(label) && isIdentifier(e.tag) {
			// Where the label has no value, the next text is another label's.
			xpath := fmt.Sprintf(".//%s[normalize-space()=%q]/following-sibling::node()[1]/self::text()", e.tag, label)
			return []line{{xpath: xpath, label: label}}
		}
		return nil
	}
	if before := e.node.PrevSibling; first && isWholeLine(before) {
		lines = append(lines, lineOf(before, path+"/preceding-sibling::text()[1]"))
	}
	if isWholeLine(after) {
		lines = append(lines, lineOf(after, path+"/following-sibling::text()[1]"))
	}
	return lines
}

// labelledLines returns the places of the bare texts that follow a label and pass a test.
func (d *document) labelledLines(test func(text string) bool) (places []place) {
	for _, e := range d.elements[1:] {
		if e.tag == "br" || !isWords(e.node.NextSibling) || len(places) == maxPlaces {
			continue
		}
		if lines := linesAt(e, "", false); lines != nil && test(readable.Fold(e.node.NextSibling.Data)) {
			places = append(places, place{element: e.parent, line: &lines[0]})
		}
	}
	return places
}

// choose says how good a labelled line's path is on a whole page.
func (l *line) choose(d *document) choice {
	if len(d.find(l.xpath)) > 1 {
		return choice{cost: costTag, loss: lossWrong}
	}
	return choice{cost: costTag}
}

// lineOf picks a text by its label if it has one, and else by the given path.
func lineOf(text *html.Node, xpath string) line {
	label, value, _ := strings.Cut(readable.Fold(text.Data), ": ")
	if value != "" && canBeLabel(label) && strings.Contains(text.Data, label+":") && len(words(label)) <= 3 {
		return line{xpath: fmt.Sprintf(".//text()[contains(., %q)]", label+":"), pattern: afterLabel, label: label}
	}
	return line{xpath: xpath}
}

func isWords(n *html.Node) bool { return n != nil && n.Type == html.TextNode && hasWords(n.Data) }

func endsLine(n *html.Node) bool { return n == nil || readable.IsBlock(n) }

func isWholeLine(n *html.Node) bool {
	return isWords(n) && endsLine(n.PrevSibling) && endsLine(n.NextSibling)
}

// dropContainers removes the columns whose text is nearly all in smaller ones.
func (t *table) dropContainers() {
	all := slices.Clone(t.columns)
	t.columns = slices.DeleteFunc(t.columns, func(c *column) bool {
		if c.kind != textCell || c.line != nil || c.isBody || c.suffix != "" || isOneValue(typical(c.cells)) {
			return false
		}
		whole, covered := 0, 0
		for row, cell := range c.cells {
			if cell == nil {
				continue
			}
			whole += len(c.values[row])
			for _, part := range all {
				if inner := part.cells[row]; part.kind == textCell && inner != nil && cell.holds(inner) && (inner != cell || part.line != nil) {
					covered += len(part.values[row]) + len(part.label())
				}
			}
		}
		return 10*covered > 8*whole
	})
}

// label returns the label that a column of lines goes by, or "".
func (c *column) label() string {
	if c.line == nil {
		return ""
	}
	return c.line.label
}
