package maincontent

import (
	"strings"

	"golang.org/x/net/html/atom"
)

// Lengths, in letters.
const (
	scrap    = 20 // what a block must exceed to count as prose
	sentence = 60 // a block this long is surely prose
)

// A shape is what can be said of a block's text without knowing its language.
type shape struct {
	letters                   int32 // all but spaces; an ideograph says as much as three
	links, anchorLinks        int32 // the letters that are in each
	bold, italic, code        int32
	capitals, digits          int32
	stops, commas, currency   int32
	pieces                    int32 // text nodes
	hash                      uint32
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
	inWord

	classMask = 1<<10 - 1
)

var classes = func() (all [256]uint64) {
	for c := int(' ') + 1; c < len(all); c++ {
		switch {
		case c >= 0xe3 && c <= 0xed:
			all[c] = 3*classLetter | inWord
		case c >= 0xc0:
			all[c] = classLetter | inWord
		case c >= 0x80:
			all[c] = inWord
		case 'A' <= c && c <= 'Z':
			all[c] = classLetter | inWord | classCapital
		case 'a' <= c && c <= 'z':
			all[c] = classLetter | inWord
		case '0' <= c && c <= '9':
			all[c] = classLetter | inWord | classDigit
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
	if len(text) < sentence && (strings.Contains(text, "$") || strings.Contains(text, "€") || strings.Contains(text, "£")) {
		s.currency++
	}
	if s.pieces == 0 {
		s.startsWithLink = within&inLink != 0
	}
	s.pieces++
	s.marks |= within
	for i := range min(len(text), sentence) {
		s.hash = (s.hash ^ uint32(text[i])) * hashPrime
	}
	s.trailsOff = strings.HasSuffix(text, "...") || strings.HasSuffix(text, "…") || strings.HasSuffix(text, "…]")
	s.last = text[len(text)-1]
	if strings.HasSuffix(text, "。") || strings.HasSuffix(text, "”") || s.last == '"' || s.last == '!' {
		s.last = '.'
	}
}

// measures add up over blocks.
type measures struct {
	letters, links                     int32
	prose                              int32 // letters in long blocks, outside links
	freeProse                          int32 // the part of that which is in no furniture
	density                            int32 // prose, less links and scraps
	headings                           int32
	linkedHeadings                     int32
	prices                             int32
	code                               int32
	pictures, controls, words, onTopic int32
}

func (m measures) plus(o measures, sign int32) measures {
	return measures{
		m.letters + sign*o.letters, m.links + sign*o.links, m.prose + sign*o.prose, m.freeProse + sign*o.freeProse,
		m.density + sign*o.density, m.headings + sign*o.headings, m.linkedHeadings + sign*o.linkedHeadings,
		m.prices + sign*o.prices, m.code + sign*o.code,
		m.pictures + sign*o.pictures, m.controls + sign*o.controls, m.words + sign*o.words, m.onTopic + sign*o.onTopic,
	}
}

func (p *Page) sum(blocks span) measures {
	return p.totals[blocks.end].plus(p.totals[blocks.start], -1)
}

func (b *block) measures() measures {
	m := measures{
		letters: b.letters, links: b.links + b.anchorLinks, prices: min(b.currency, 1), code: b.code,
		pictures: b.pictures, controls: b.controls, words: b.words.len(), onTopic: b.onTopic,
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
	case plain > scrap:
		m.prose, m.density = plain-scrap, plain-scrap
	case b.tag != atom.P && b.tag != atom.Li && m.headings == 0:
		m.density = -scrap / 2
	}
	return m
}

// measure works out all that depends on the whole page.
func (p *Page) measure() {
	p.readWords()
	p.findHeadline()
	p.findSummary()
	p.total()
	p.passMarksDown()
	p.total() // now that furniture is known
	p.relateBlocks()
	p.densest = p.bestNode(func(blocks span) float32 {
		return float32(p.totals[blocks.end].density - p.totals[blocks.start].density)
	})
}

func (p *Page) total() {
	p.totals = append(p.totals[:0], measures{})
	for i := range p.blocks {
		b := &p.blocks[i]
		m := b.measures()
		if p.nodes[b.owner].within&(furniture|inAside|isHidden) == 0 {
			m.freeProse = m.prose
		} else {
			m.density = min(m.density, 0) / 4
		}
		p.totals = append(p.totals, p.totals[i].plus(m, 1))
	}
}

// passMarksDown gives each element its ancestors' marks, but not those that
// call the page's substance furniture: "sidebar" also names the wrapper of a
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
		if n.own&isUnseen != 0 && n.blocks.start > 0 && p.blocks[n.blocks.start-1].marks&isToggle != 0 {
			n.own |= inPanel
		}
		if parent.within&(inArticle|inQuote|inFigure) != 0 {
			n.own &^= inLandmark
		}
		if n.blocks.has(p.headline) {
			n.own &^= isAuxiliary | inLandmark
		}
		if n.own&(setApart|inAside|inForm|inHeader) != 0 {
			prose := p.sum(n.blocks).prose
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
		g.measures = g.plus(p.sum(span{i, i + 1}), 1)
		g.blocks++
	}
}

// bestNode returns the innermost element with the highest score, among those
// that hold several blocks.
func (p *Page) bestNode(score func(blocks span) float32) (best int32) {
	highest := score(p.nodes[0].blocks)
	for i := range p.nodes {
		if n := &p.nodes[i]; n.blocks.len() > 1 {
			if s := score(n.blocks); s >= highest {
				best, highest = int32(i), s
			}
		}
	}
	return best
}
