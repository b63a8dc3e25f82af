package selector

import (
	"bytes"
	"fmt"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/trawl/trawl/components"
)

var (
	xmlRoot  = lazyRegexp(`^(?s:<\?.*?\?>\s*|<!--.*?-->\s*)*<(rss|feed|rdf:RDF|urlset|sitemapindex)[\s>]`)
	htmlRoot = lazyRegexp(`(?i)<(!doctype\s+)?html[\s>]`)
)

// Markup returns the document of an HTML or XML response. It is XML if its type
// or its first bytes say so, and it is not a web page.
func Markup(resp *components.Response) (Node, error) { return markup(resp, resp.HTML) }

func markup(resp *components.Response, tree func() (*html.Node, error)) (Node, error) {
	head := bytes.TrimLeft(resp.Body, "\uFEFF"+spaces)
	head = head[:min(len(head), 1024)]
	mediaType, _, _ := strings.Cut(strings.ToLower(resp.Header.Get("Content-Type")), ";")
	if isXML(strings.TrimSpace(mediaType), head) {
		return XML(resp.Text())
	}
	doc, err := tree()
	return HTML(doc), err
}

func isXML(mediaType string, head []byte) bool {
	if bytes.HasPrefix(head, []byte("<!DOCTYPE html")) || mediaType == "application/xhtml+xml" {
		return false
	}
	declared := strings.HasSuffix(mediaType, "xml") || mediaType != "text/html" && bytes.HasPrefix(head, []byte("<?xml"))
	holds := func(name string) bool { return bytes.Contains(head, []byte(name)) } // far quicker than the pattern
	return (holds("<rss") || holds("<feed") || holds("<rdf:") || holds("<urlset") || holds("<sitemapindex")) && xmlRoot().Match(head) ||
		declared && !htmlRoot().Match(head)
}

// Fragment returns the Node for a piece of HTML, such as a few table rows or
// the markup in a JSON string.
func Fragment(text string) (Node, error) {
	// A template is the one element that may hold any other.
	context := &html.Node{Type: html.ElementNode, Data: "template", DataAtom: atom.Template}
	nodes, err := html.ParseFragmentWithOptions(strings.NewReader(text), context, html.ParseOptionEnableScripting(false))
	if err != nil {
		return Node{}, fmt.Errorf("read HTML fragment: %w", err)
	}
	doc := emptyPage()
	for _, n := range nodes {
		doc.AppendChild(n)
	}
	return HTML(doc), nil
}
