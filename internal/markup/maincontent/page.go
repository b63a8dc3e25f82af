package maincontent

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/trawl/trawl/internal/markup/idiom"
	"github.com/trawl/trawl/internal/markup/readable"
)

// A Page is a document cut into blocks: runs of text, such as a paragraph or a
// table's row, that are kept or dropped whole. It is not safe for concurrent use.
type Page struct {
	nodes  []node // in document order; the first is the body
	blocks []block
	totals []measures // of the blocks before each one, and at last of all
	groups []group
	tokens []Token // those of names and blocks
	names  []name
	refs   []int32     // each node's names
	copies []html.Node // the latest of those made of the nodes that are content

	nameIndex   map[string]int32
	groupIndex  map[uint32]int32
	textIndex   map[uint64]int32 // the first block with a text, by its hash
	familySizes map[family]int32
	runs        [1 << 11]uint64 // a bit for each run of three words that has been met

	declared     declared
	signs        span           // in tokens
	kinds        [Kinds]float32 // the log-odds that it is of each
	summary      int32          // the block that starts as the page's description does, or -1
	headline     int32          // the block that is most like the page's title, or -1
	densest      int32          // the node whose prose most outweighs its links and short blocks
	longestList  int32          // the node whose records have the most text
	markingNames int            // how many of the names are tags, classes and the like

	// While reading:
	skipsLandmarks     bool
	inBlock            bool  // the last block may take more text
	pictures, controls int32 // met since the last block began
}

// A span is a range of indexes, without its end.
type span struct{ start, end int32 }

func (s span) len() int32         { return s.end - s.start }
func (s span) has(i int32) bool   { return s.start <= i && i < s.end }
func (s span) covers(o span) bool { return s.start <= o.start && o.end <= s.end }

// A node is an element or a text that may be shown.
type node struct {
	source *html.Node
	parent int32
	after  int32 // the first node that is not within it; 0 while it is being read
	wider  int32 // the nearest ancestor that has more blocks
	blocks span  // those that have text of it; if none has, where it stands
	names  span  // in Page.refs
	path   uint32
	depth  int32
	record int32 // the node of the one that it is in, or 0
	alike  int32 // how many of its siblings are built like it, itself included
	own    marks // what its own markup says
	within marks // that, and what its ancestors' does
	shown  bool  // its markup hides it, but it is judged as if it did not
	edited bool  // something within it is left out, replaced or shown
	nameScores
}

type block struct {
	shape
	owner   int32 // the innermost node that holds all of its text
	tag     atom.Atom
	words   span // its first words, in Page.tokens
	group   int32
	heading int32 // the last heading before it, or -1
	first   int32 // the first block with the same text
	copies  int32 // in that block, how many others have it

	pictures, controls int32 // between the start of the block before and its own
	inTitle            int32 // how many of its first words are in the page's title
	longWords, onTopic int32 // see findTopic
	repeats            int32 // see findRepeats

	wording, asHeading float32 // what the lexicon makes of its words
}

// A group is the blocks that have the same tags and classes above them.
type group struct {
	measures
	blocks int32
}

// Read cuts a document into blocks.
func Read(doc *html.Node) *Page {
	p := new(Page)
	p.read(doc)
	return p
}

// Len returns the number of blocks.
func (p *Page) Len() int { return len(p.blocks) }

// isTooLarge reports whether reading has stopped short of the page's end. Judging
// takes three times the memory of the tree, which no budget counts.
func (p *Page) isTooLarge() bool {
	const maxNodes = 400_000
	return len(p.nodes) >= maxNodes
}

// read fills p, reusing the memory that it has.
func (p *Page) read(doc *html.Node) {
	if p.nameIndex == nil {
		p.nameIndex, p.groupIndex = map[string]int32{}, map[uint32]int32{}
		p.textIndex, p.familySizes = map[uint64]int32{}, map[family]int32{}
	}
	for root := range doc.ChildNodes() {
		for part := range root.ChildNodes() {
			switch part.DataAtom {
			case atom.Head:
				for n := range part.ChildNodes() {
					p.declared.note(n)
				}
			case atom.Body:
				p.readBody(part)
			}
		}
	}
	if len(p.blocks) > 0 {
		p.measure()
	}
}

// readBody leaves out the page's menus and footer, unless they are all that it has.
func (p *Page) readBody(body *html.Node) {
	p.skipsLandmarks = true
	p.readElement(body, 0, atom.Body)
	if len(p.blocks) == 0 {
		clear(p.nodes)
		p.nodes, p.skipsLandmarks = p.nodes[:0], false
		p.readElement(body, 0, atom.Body)
	}
}

// isLandmark reports whether n is a nav, or the footer of a page rather than of a
// text. One that lacks its end tag may hold the page's content, and is neither.
func isLandmark(n *html.Node, within marks) bool {
	isOne := n.DataAtom == atom.Nav || n.DataAtom == atom.Footer && within&inText == 0
	if !isOne || n.FirstChild == nil || within&inLandmark != 0 {
		return false
	}
	for inner := range n.Descendants() {
		if inner.DataAtom == atom.H1 || inner.DataAtom == atom.Main {
			return false
		}
	}
	return true
}

// readElement adds n and all within it. Its loose text is in a block with this tag.
func (p *Page) readElement(n *html.Node, parent int32, tag atom.Atom) {
	at := int32(len(p.nodes))
	e := node{source: n, parent: parent, blocks: span{-1, -1}}
	if at > 0 {
		above := &p.nodes[parent]
		e.path, e.depth, e.within = above.path, above.depth+1, above.within
	}
	if n.FirstChild != nil && e.within&inCode == 0 {
		p.readMarkup(&e)
	}
	if n.DataAtom == atom.Aside && e.within&inManual != 0 { // an abstract or an example
		e.own = inCallout
	}
	isBlock := readable.IsBlock(n) && n.DataAtom != atom.Br || n.DataAtom == atom.Td && holdsBlock(n)
	if !isBlock && e.own&isHidden != 0 && !holdsBlock(n) {
		p.nodes[parent].edited = true
		return // a word for screen readers or for scripts
	}
	if !isBlock && e.own&^inline != 0 && (e.within&(inCell|inHeading) != 0 || inSentence(n)) {
		e.own &= inline // here "comment" or "date" says what the words are
	}
	if isBlock {
		tag = n.DataAtom
		e.within &^= inCell
	} else if n.DataAtom == atom.Td || n.DataAtom == atom.Th {
		e.own = e.own&^isAuxiliary | inCell // "date" names a column
	}
	splits := e.within&inCode == 0 && (isBlock || endsParagraph(n) || e.own&setApart != 0)
	if n.DataAtom == atom.Img {
		p.pictures++
	}
	e.shown = e.own&isUnseen != 0
	e.edited = e.shown
	e.within |= e.own
	p.nodes = append(p.nodes, e)

	p.inBlock = p.inBlock && !splits
	for c := n.FirstChild; c != nil && !p.isTooLarge(); c = c.NextSibling {
		switch {
		case c.Type == html.TextNode:
			p.readText(c, at, tag)
		case c.Type != html.ElementNode:
		case c.DataAtom == atom.Input, c.DataAtom == atom.Select, c.DataAtom == atom.Textarea:
			p.controls++
			p.nodes[at].edited = true
		case p.skipsLandmarks && isLandmark(c, e.within):
			p.readElement(&html.Node{Type: c.Type, DataAtom: c.DataAtom, Data: c.Data}, at, tag) // it still parts the texts around it
			p.nodes[at].edited = true
		case p.readFormula(c, at, tag):
			p.nodes[at].edited = true
		case isNeverShown(c):
			p.declared.note(c)
			p.nodes[at].edited = true
		default:
			p.readElement(c, at, tag)
		}
	}
	p.inBlock = p.inBlock && !splits
	p.finish(at)
}

// readFormula adds n as one word, if it is a formula.
func (p *Page) readFormula(n *html.Node, parent int32, tag atom.Atom) bool {
	tex, display := idiom.Formula(n)
	if tex != "" {
		math := idiom.NewFormula(tex, display)
		p.readElement(math, parent, tag)
	}
	return tex != ""
}

// finish records where a node ends.
func (p *Page) finish(at int32) {
	n := &p.nodes[at]
	n.after = int32(len(p.nodes))
	n.blocks.end = int32(len(p.blocks))
	parent := &p.nodes[n.parent]
	parent.edited = parent.edited || n.edited
	if n.blocks.start < 0 {
		n.blocks.start = n.blocks.end
	} else if parent.blocks.start < 0 {
		parent.blocks.start = n.blocks.start
	}
}

func (p *Page) readText(n *html.Node, parent int32, tag atom.Atom) {
	text := strings.TrimSpace(n.Data)
	if text == "" && p.nodes[parent].within&inCode == 0 && (isBlockNode(n.PrevSibling) || isBlockNode(n.NextSibling)) {
		return
	}
	at := int32(len(p.nodes))
	p.nodes = append(p.nodes, node{source: n, parent: parent, blocks: span{-1, -1}})
	if text != "" {
		if !p.inBlock {
			p.blocks = append(p.blocks, block{owner: parent, tag: tag, pictures: p.pictures, controls: p.controls})
			p.pictures, p.controls = 0, 0
			p.inBlock = true
		}
		b := &p.blocks[len(p.blocks)-1]
		for p.nodes[b.owner].after != 0 {
			b.owner = p.nodes[b.owner].parent
		}
		b.add(text, p.nodes[parent].within)
		p.nodes[at].blocks.start = int32(len(p.blocks) - 1)
	}
	p.finish(at)
}

// Texts returns the text of each block.
func (p *Page) Texts() []string {
	texts := make([][]byte, len(p.blocks))
	for _, n := range p.nodes {
		switch last := n.blocks.end - 1; {
		case last < 0:
		case n.source.Type == html.TextNode:
			texts[last] = append(texts[last], n.source.Data...)
		case n.source.DataAtom == atom.Br:
			texts[last] = append(texts[last], ' ')
		case n.own&inCell != 0 && n.blocks.len() > 0:
			texts[n.blocks.start] = append(texts[n.blocks.start], ' ')
		}
	}
	all := make([]string, len(texts))
	for i, text := range texts {
		all[i] = readable.Fold(string(text))
	}
	return all
}

func isBlockNode(n *html.Node) bool { return n != nil && readable.IsBlock(n) }

// inSentence reports whether words stand right beside n.
func inSentence(n *html.Node) bool {
	const shortWord = 3
	isText := func(c *html.Node) bool {
		return c != nil && c.Type == html.TextNode && len(strings.TrimSpace(c.Data)) > shortWord
	}
	return n.DataAtom != atom.Noscript && (isText(n.PrevSibling) || isText(n.NextSibling))
}

// holdsBlock reports whether n is a part of the page, rather than a value or some words.
func holdsBlock(n *html.Node) bool {
	for c := range n.ChildNodes() {
		if readable.IsBlock(c) {
			return true
		}
	}
	return false
}

// endsParagraph reports whether n is the second of two line breaks.
func endsParagraph(n *html.Node) bool {
	if n.DataAtom != atom.Br {
		return false
	}
	before := n.PrevSibling
	if before != nil && before.Type == html.TextNode && strings.TrimSpace(before.Data) == "" {
		before = before.PrevSibling
	}
	return before != nil && before.DataAtom == atom.Br
}
