package xmltree

import (
	"bytes"
	"slices"
	"strings"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/lazy"
	"github.com/trawl/trawl/internal/web/media"
)

// feedRoots are the root elements that make a document XML, whatever it is served as.
var feedRoots = []string{"rss", "feed", "rdf:RDF", "urlset", "sitemapindex"}

var htmlRoot = lazy.Regexp(`(?i)<(!doctype\s+)?html[\s>]`)

// IsXML reports whether a response's type or its first bytes say that it is
// XML, and it is not a web page.
func IsXML(resp *components.Response) bool {
	head := bytes.TrimLeft(resp.Body, "\uFEFF \t\n\r\f")
	head = head[:min(len(head), 1024)]
	mediaType := media.Essence(resp.Header.Get("Content-Type"))
	if bytes.HasPrefix(head, []byte("<!DOCTYPE html")) || mediaType == "application/xhtml+xml" {
		return false
	}
	declared := strings.HasSuffix(mediaType, "xml") || mediaType != "text/html" && bytes.HasPrefix(head, []byte("<?xml"))
	return slices.Contains(feedRoots, string(firstName(head))) || declared && !htmlRoot().Match(head)
}

// firstName returns the name in the first tag that is no comment or processing instruction.
func firstName(markup []byte) []byte {
	const space = " \t\n\r\f"
	for {
		switch markup = bytes.TrimLeft(markup, space); {
		case bytes.HasPrefix(markup, []byte("<?")):
			_, markup, _ = bytes.Cut(markup, []byte("?>"))
		case bytes.HasPrefix(markup, []byte("<!--")):
			_, markup, _ = bytes.Cut(markup, []byte("-->"))
		case bytes.HasPrefix(markup, []byte("<")):
			return markup[1:max(bytes.IndexAny(markup, space+">"), 1)]
		default:
			return nil
		}
	}
}
