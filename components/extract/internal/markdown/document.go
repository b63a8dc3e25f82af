package markdown

import (
	"bytes"
	"strings"
)

// maxNesting is how many quotes and lists show their nesting. Each one
// lengthens every line within it.
const maxNesting = 16

// A document is the blocks written so far, and the quotes and list items that are open.
type document struct {
	out        []byte
	containers []container

	tight          bool // the next block needs no blank line before it
	afterParagraph bool // that is the last thing written
	afterContainer bool // the last thing written is in a container that has been closed
}

type container struct {
	first, rest string // the prefixes of its lines
	started     bool
}

func (d *document) open(first, rest string) {
	d.containers = append(d.containers, container{first: first, rest: rest})
}

// close ends the innermost container, and reports whether anything was written in it.
func (d *document) close() bool {
	last := len(d.containers) - 1
	started := d.containers[last].started
	d.containers = d.containers[:last]
	d.afterContainer = d.afterContainer || started
	d.afterParagraph = d.afterParagraph && !started
	return started
}

// startBlock parts a block from the one before, and starts its first line.
func (d *document) startBlock() {
	if len(d.out) > 0 && !d.tight {
		d.blankLine()
	}
	d.tight, d.afterParagraph, d.afterContainer = false, false, false
	d.startLine()
}

func (d *document) shown() []container { return d.containers[:min(len(d.containers), maxNesting)] }

func (d *document) blankLine() {
	d.out = append(d.out, '\n')
	for _, c := range d.shown() {
		if c.started {
			d.out = append(d.out, c.rest...)
		}
	}
	d.out = bytes.TrimRight(d.out, " ")
}

func (d *document) startLine() {
	if len(d.out) > 0 {
		d.out = append(d.out, '\n')
	}
	shown := d.shown()
	for i := range shown {
		if c := &shown[i]; c.started {
			d.out = append(d.out, c.rest...)
		} else {
			d.out = append(d.out, c.first...)
			c.started = true
		}
	}
}

func (d *document) paragraph(text []byte) {
	d.startBlock()
	for more := true; more; {
		var line []byte
		line, text, more = bytes.Cut(text, []byte{'\n'})
		if at := blockMarker(line); at >= 0 {
			d.out = append(d.out, line[:at]...)
			d.out = append(d.out, '\\')
			line = line[at:]
		}
		d.out = append(d.out, line...)
		if more {
			d.out = append(d.out, "  "...)
			d.startLine()
		}
	}
	d.afterParagraph = true
}

// blockMarker returns the place of the character that would make a line of
// text start a heading, a list, a quote, a rule or a table, or else -1.
func blockMarker(line []byte) int {
	digits := 0
	for digits < len(line) && '0' <= line[digits] && line[digits] <= '9' {
		digits++
	}
	if digits == len(line) {
		return -1
	}
	c, rest := line[digits], line[digits+1:]
	alone := len(rest) == 0 || rest[0] == ' '
	switch {
	case digits > 0 && alone && (c == '.' || c == ')'):
		return digits
	case digits > 0:
		return -1
	case c == '#', c == '>', alone && (c == '-' || c == '+'), len(bytes.Trim(line, "-=|: ")) == 0:
		return 0
	}
	return -1
}

func (d *document) heading(level int, text []byte) {
	if len(text) == 0 {
		return
	}
	d.startBlock()
	d.out = append(d.out, "###### "[6-level:]...)
	if last := len(text) - 1; text[last] == '#' { // it would be taken for a closing mark
		d.out = append(d.out, text[:last]...)
		text = []byte(`\#`)
	}
	d.out = append(d.out, text...)
}

func (d *document) rule() {
	if len(d.out) > 0 {
		d.startBlock()
		d.out = append(d.out, "* * *"...)
	}
}

func (d *document) code(language, text string) {
	const shortestFence = 3
	fence := strings.Repeat("`", max(shortestFence, longestBackticks(text)+1))
	d.startBlock()
	d.out = append(d.out, fence...)
	d.out = append(d.out, language...)
	for line := range strings.SplitSeq(text, "\n") {
		if line == "" {
			d.blankLine()
			continue
		}
		d.startLine()
		d.out = append(d.out, line...)
	}
	d.startLine()
	d.out = append(d.out, fence...)
}

func longestBackticks[T string | []byte](text T) (longest int) {
	run := 0
	for i := range len(text) {
		run++
		if text[i] != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	return longest
}
