package xmltree

import (
	"bytes"
	"regexp"
	"strings"
	"sync"

	"github.com/trawl/trawl/components"
)

var (
	xmlRoot = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?s:<\?.*?\?>\s*|<!--.*?-->\s*)*<(rss|feed|rdf:RDF|urlset|sitemapindex)[\s>]`)
	})
	htmlRoot = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)<(!doctype\s+)?html[\s>]`) })
)

// IsXML reports whether a response's type or its first bytes say that it is
// XML, and it is not a web page.
func IsXML(resp *components.Response) bool {
	head := bytes.TrimLeft(resp.Body, "\uFEFF \t\n\r\f")
	head = head[:min(len(head), 1024)]
	mediaType, _, _ := strings.Cut(strings.ToLower(resp.Header.Get("Content-Type")), ";")
	mediaType = strings.TrimSpace(mediaType)
	if bytes.HasPrefix(head, []byte("<!DOCTYPE html")) || mediaType == "application/xhtml+xml" {
		return false
	}
	declared := strings.HasSuffix(mediaType, "xml") || mediaType != "text/html" && bytes.HasPrefix(head, []byte("<?xml"))
	return xmlRoot().Match(head) || declared && !htmlRoot().Match(head)
}
