package maincontent

import (
	"hash/maphash"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"
)

// Lengths, in letters.
const (
	shortBlock = 20 // what a block must exceed to count as prose
	sentence   = 60 // a block this long is surely prose
)

// A shape is what can be said of a block's text without knowing its language.
type shape struct {
	letters                   int32 // all but spaces; an ideograph says as much as three
	links, anchorLinks        int32 // the letters that are in each
	bold, italic, code        int32
	capitals, digits          int32
	stops, commas, currency   int32
	pieces                    int32 // text nodes
	hash                      uint64
	marks                     marks // those of any of its text
	startsWithLink, trailsOff bool
	last                      byte
}

// The classes of bytes. Each has a field of 10 bits in a sum.
const (
	classLetter = 1 << (10 * iota)
	classCapital
	classDigit
	classStop
	classComma
	classSign // it may end a currency's sign

	classMask = 1<<10 - 1
)

var classes = func() (all [256]uint64) {
	for c := int(' ') + 1; c < len(all); c++ {
		switch {
		case c >= 0xe3 && c <= 0xed:
			all[c] = 3 * classLetter
		case c >= 0xc0:
			all[c] = classLetter
		case byte(c) == "€"[2] || byte(c) == "£"[1]:
			all[c] = classSign
		case c >= 0x80:
		case c == '$':
			all[c] = classLetter | classSign
		case 'A' <= c && c <= 'Z':
			all[c] = classLetter | classCapital
		case 'a' <= c && c <= 'z':
			all[c] = classLetter
		case '0' <= c && c <= '9':
			all[c] = classLetter | classDigit
		case c == '.' || c == '?' || c == '!':
			all[c] = classLetter | classStop
		case c == ',' || c == ';':
			all[c] = classLetter | classComma
		default:
			all[c] = classLetter
		}
	}
	return all
}()

var textSeed = maphash.MakeSeed()

// add counts a piece of text that is not blank.
func (s *shape) add(text string, within marks) {
	before := s.letters
	for rest := text; rest != ""; {
		chunk := rest[:min(len(rest), classMask/3)]
		rest = rest[len(chunk):]
		var sum uint64
		for i := range len(chunk) {
			sum += classes[chunk[i]]
		}
		s.letters += int32(sum / classLetter & classMask)
		s.capitals += int32(sum / classCapital & classMask)
		s.digits += int32(sum / classDigit & classMask)
		s.stops += int32(sum / classStop & classMask)
		s.commas += int32(sum / classComma & classMask)
		if sum >= classSign && len(text) < sentence && strings.ContainsAny(text, "$€£") {
			s.currency++
		}
	}
	count := func(letters *int32, m marks) {
		if within&m != 0 {
			*letters += s.letters - before
		}
	}
	count(&s.links, inLink)
	count(&s.anchorLinks, inAnchorLink)
	count(&s.bold, inBold)
	count(&s.italic, inItalic)
	count(&s.code, inCode)
	if s.pieces == 0 {
		s.startsWithLink = within&inLink != 0
	}
	s.pieces++
	s.marks |= within
	s.hash = s.hash*hashPrime + maphash.String(textSeed, text)
	s.trailsOff = strings.HasSuffix(text, "...") || strings.HasSuffix(text, "…") || strings.HasSuffix(text, "…]")
	s.last = text[len(text)-1]
	if strings.HasSuffix(text, "。") || strings.HasSuffix(text, "”") || s.last == '"' || s.last == '!' {
		s.last = '.'
	}
}

// measures add up over blocks.
type measures struct {
	letters, links               int32
	prose                        int32 // letters in long blocks, outside links
	freeProse                    int32 // the part of that which is in no menu, advert, comment or the like
	density                      int32 // prose, less links and short blocks
	headings                     int32
	linkedHeadings               int32
	prices                       int32
	code                         int32
	pictures, longWords, onTopic int32
	repeats, words               int32
}

func (m *measures) add(o measures) {
	m.letters += o.letters
	m.links += o.links
	m.prose += o.prose
	m.headings += o.headings
	m.linkedHeadings += o.linkedHeadings
	m.prices += o.prices
	m.code += o.code
	m.pictures += o.pictures
	m.words += o.words
	m.repeats += o.repeats
	m.longWords += o.longWords
	m.onTopic += o.onTopic
}

// A rangeSum is the measures of a range of blocks, each worked out when it is asked for.
type rangeSum struct{ from, to *measures }

func (p *Page) sum(blocks span) rangeSum {
	return rangeSum{&p.totals[blocks.start], &p.totals[blocks.end]}
}

func (t rangeSum) letters() int32        { return t.to.letters - t.from.letters }
func (t rangeSum) links() int32          { return t.to.links - t.from.links }
func (t rangeSum) prose() int32          { return t.to.prose - t.from.prose }
func (t rangeSum) freeProse() int32      { return t.to.freeProse - t.from.freeProse }
func (t rangeSum) density() int32        { return t.to.density - t.from.density }
func (t rangeSum) headings() int32       { return t.to.headings - t.from.headings }
func (t rangeSum) linkedHeadings() int32 { return t.to.linkedHeadings - t.from.linkedHeadings }
func (t rangeSum) prices() int32         { return t.to.prices - t.from.prices }
func (t rangeSum) pictures() int32       { return t.to.pictures - t.from.pictures }
func (t rangeSum) words() int32          { return t.to.words - t.from.words }
func (t rangeSum) repeats() int32        { return t.to.repeats - t.from.repeats }
func (t rangeSum) longWords() int32      { return t.to.longWords - t.from.longWords }
func (t rangeSum) onTopic() int32        { return t.to.onTopic - t.from.onTopic }

func (b *block) measures() measures {
	m := measures{
		letters: b.letters, links: b.links + b.anchorLinks, prices: min(b.currency, 1), code: b.code,
		pictures: b.pictures, words: b.words.len(), onTopic: b.onTopic, longWords: b.longWords, repeats: b.repeats,
	}
	if headingLevel(b.tag) > 0 {
		m.headings = 1
		m.linkedHeadings = min(b.links, 1)
	}
	switch plain := m.letters - m.links; {
	case m.links > 2*plain:
		m.density = -m.links / 2
	case b.tag == atom.Tr || b.tag == atom.Pre || b.tag == atom.Dt:
		m.prose, m.density = plain, plain/2
	case plain > shortBlock:
		m.prose, m.density = plain-shortBlock, plain-shortBlock
	case b.tag != atom.P && b.tag != atom.Li && m.headings == 0:
		m.density = -shortBlock / 2
	}
	return m
}

// measure works out all that depends on the whole page.
func (p *Page) measure() {
	p.readWords()
	p.findHeadline()
	p.findSummary()
	p.findTopic()
	p.findRepeats()
	p.total()
	p.passMarksDown()
	p.totalFree()
	p.relateBlocks()
	p.findRecords()
	p.readSigns()
	p.findDensest()
}

func (p *Page) total() {
	p.totals = slices.Grow(p.totals, len(p.blocks)+1)[:len(p.blocks)+1]
	p.totals[0] = measures{}
	for i := range p.blocks {
		p.totals[i+1] = p.totals[i]
		p.totals[i+1].add(p.blocks[i].measures())
	}
}

// totalFree corrects the totals, once it is known what is peripheral.
func (p *Page) totalFree() {
	for i := range p.blocks {
		m := p.blocks[i].measures()
		if p.marksOf(int32(i))&(peripheral|inAside|isHidden) != 0 {
			m.prose, m.density = 0, min(m.density, 0)/4
		}
		p.totals[i+1].freeProse = p.totals[i].freeProse + m.prose
		p.totals[i+1].density = p.totals[i].density + m.density
	}
}

// passMarksDown gives each element its ancestors' marks, but not those that
// call the page's main text peripheral: "sidebar" also names the wrapper of a
// page that has one.
func (p *Page) passMarksDown() {
	whole := p.totals[len(p.blocks)]
	uncommented := whole.prose
	for i := range p.blocks {
		if p.nodes[p.blocks[i].owner].within&isDiscussion != 0 {
			uncommented -= p.totals[i+1].prose - p.totals[i].prose
		}
	}
	for i := range p.nodes {
		n := &p.nodes[i]
		if n.depth == 0 {
			continue
		}
		parent := &p.nodes[n.parent]
		if n.own&isUnseen != 0 && p.mayBePanel(n) {
			n.own |= inPanel
		}
		if n.source.DataAtom == atom.Footer && parent.within&inText != 0 {
			n.own &^= inLandmark
		}
		if n.blocks.has(p.headline) {
			n.own &^= isAuxiliary | inLandmark
		}
		if n.own&(setApart|inAside|inForm|inHeader) != 0 {
			prose := p.sum(n.blocks).prose()
			switch {
			case n.blocks.has(p.headline) && 5*prose > uncommented:
				n.own &^= setApart | isUnseen | inAside | inForm | inHeader
			case 3*prose > 2*whole.prose && prose > 5*sentence:
				n.own &^= isBoilerplate | isAuxiliary | isHidden | isUnseen | inForm
			}
		}
		n.within = n.own | parent.within
		n.wider = n.parent
		if parent.blocks == n.blocks {
			n.wider = parent.wider
		}
	}
}

// mayBePanel reports whether a hidden element looks like one that a click shows:
// it follows a button, a heading or a question, or it has a heading of its own.
func (p *Page) mayBePanel(n *node) bool {
	if n.blocks.start == 0 {
		return false
	}
	before := &p.blocks[n.blocks.start-1]
	if before.marks&isToggle != 0 || before.last == '?' {
		return true
	}
	return !p.isPlain() && (headingLevel(before.tag) > 1 || p.sum(n.blocks).headings() > 0)
}

// relateBlocks finds each block's heading, group and copies.
func (p *Page) relateBlocks() {
	heading := int32(-1)
	for i := range int32(len(p.blocks)) {
		b := &p.blocks[i]
		b.heading = heading
		if headingLevel(b.tag) > 0 {
			heading = i
		}
		var ok bool
		if b.first, ok = p.textIndex[b.hash]; ok {
			p.blocks[b.first].copies++
		} else {
			b.first = i
			p.textIndex[b.hash] = i
		}
		path := p.nodes[b.owner].path
		if b.group, ok = p.groupIndex[path]; !ok {
			b.group = int32(len(p.groups))
			p.groupIndex[path] = b.group
			p.groups = append(p.groups, group{})
		}
		g := &p.groups[b.group]
		g.add(b.measures())
		g.blocks++
	}
}

// findDensest picks the innermost element with the highest density, among those
// that hold several blocks.
func (p *Page) findDensest() {
	highest := p.sum(p.nodes[0].blocks).density()
	for i := range p.nodes {
		if n := &p.nodes[i]; n.blocks.len() > 1 && p.sum(n.blocks).density() >= highest {
			p.densest, highest = int32(i), p.sum(n.blocks).density()
		}
	}
}
