// Package maincontent finds the part of a page that a reader comes for.
//
//  1. The page is cut into blocks of text (page.go), and measured (measure.go).
//  2. A lexicon weighs its class names and words (lexicon.go).
//  3. Decision trees give each block the chance that it is content (features.go, model.go).
//  4. Rules pick blocks by those chances (choose.go), and add what must not be lost (complete.go).
//  5. The blocks that are kept make a tree of their own (copy.go).
//
// The program in ./train learns the lexicon and the trees from labelled pages.
package maincontent

import (
	"golang.org/x/net/html"

	"github.com/trawl/trawl/internal/markup/readable"
)

// A scope says how much of the main content is wanted.
type scope uint8

const (
	textOnly scope = iota
	document       // with an article's headline, and with pictures and their captions
)

// Text returns the text of a document's main content, with a line for each block.
func Text(doc *html.Node) string {
	p := takePage()
	defer p.release()
	return readable.Lines(p.find(doc, textOnly))
}

// Tree returns what write makes of a tree of the document's main content, with its
// headline and pictures. Write must neither change the tree nor keep it.
func Tree(doc *html.Node, write func(content *html.Node) (string, error)) (string, error) {
	p := takePage()
	defer p.release()
	return write(p.find(doc, document))
}

// find reads a document into p, and returns a tree of its main content. That is
// all of a document that is too large to judge.
func (p *Page) find(doc *html.Node, scope scope) *html.Node {
	p.read(doc)
	if p.isTooLarge() {
		return p.nodes[0].source // the body
	}
	model := trained()
	p.ApplyLexicon(model.Lexicon)
	return p.content(p.Scores(model.Forest), scope)
}

// Text returns the text of the blocks that these scores speak for.
func (p *Page) Text(scores []float32) string { return readable.Lines(p.content(scores, textOnly)) }
