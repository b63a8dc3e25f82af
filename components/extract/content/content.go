// Package content has the ready-made fields that judge what a page says: its
// main text, as plain text or Markdown, and its date and author. They are
// apart from package extract so that only a program that uses them links the
// model that finds the main text, and the Markdown writer.
package content

import (
	"fmt"
	"net/http"
	"strings"

	"golang.org/x/net/html"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/extract"
	"github.com/trawl/trawl/components/extract/internal/dom"
	"github.com/trawl/trawl/components/extract/internal/markdown"
	"github.com/trawl/trawl/internal/markup/maincontent"
	"github.com/trawl/trawl/internal/web/media"
)

// Fields returns the fields text, markdown, date and author, for
// parser.Options.Extract, which then takes the type markdown too. The map is the caller's, to add fields to.
func Fields() map[string]extract.Field {
	return map[string]extract.Field{
		"text":     {Get: orWholeFile(dom.OnTree(mainText), asText), Kind: components.Text},
		"markdown": {Get: orWholeFile(dom.OnTree(mainMarkdown), markdown.Escape), Kind: components.Text, OfNode: markdown.Of},
		"date":     {Get: dom.OnTree(date), Kind: components.Date},
		"author":   {Get: dom.OnTree(author), Kind: components.Text},
	}
}

func mainText(_ *components.Response, doc *html.Node) (any, error) {
	return maincontent.Text(doc), nil
}

func mainMarkdown(resp *components.Response, doc *html.Node) (any, error) {
	return maincontent.Tree(doc, func(content *html.Node) (string, error) { return markdown.Of(resp, content) })
}

func asText(text string) string { return text }

// orWholeFile lets a field of web pages read plain text and PDFs too, which it gives
// whole, a PDF's text as fromPDF writes it. Any other file is an error.
func orWholeFile(ofPage extract.Func, fromPDF func(string) string) extract.Func {
	return func(resp *components.Response) (any, error) {
		var text string
		var err error
		switch kind := strings.ToLower(resp.Header.Get("Content-Type")); {
		case isPDF(resp.Body):
			text, err = pdfText(resp.Context(), resp.Body)
			text = fromPDF(text)
		case isBinary(resp):
			err = fmt.Errorf("the file is %s, which has no text to read; only web pages, plain text and PDFs do", http.DetectContentType(resp.Body))
		case strings.HasPrefix(kind, "text/plain"), strings.HasPrefix(kind, "text/markdown"):
			text = strings.TrimSpace(resp.Text())
		default:
			return ofPage(resp)
		}
		if text == "" {
			return nil, err
		}
		return text, nil
	}
}

// isBinary reports whether the body is a picture, an archive or the like, whatever its stated type.
func isBinary(resp *components.Response) bool {
	if media.OfType(http.DetectContentType(resp.Body)) != media.Other {
		return false
	}
	// A page may have a stray control character, or start like a picture.
	const head = 512
	text := resp.Text()
	text = text[:min(len(text), head)]
	return strings.Contains(text, "\x00") && !strings.HasPrefix(strings.TrimSpace(text), "<")
}

// lookup returns the text of a field of package extract, or "".
func lookup(resp *components.Response, spec string) string {
	field, err := extract.Lookup(spec)
	if err != nil {
		panic(err) // the specs are constants
	}
	v, _ := field.Get(resp) // fails only if the page has no tree
	s, _ := v.(string)
	return s
}
