package extract

import (
	"strings"
	"sync"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/extract/internal/pager"
	"github.com/trawl/trawl/components/selector"
	"github.com/trawl/trawl/internal/markup/xmltree"
	"github.com/trawl/trawl/internal/web/paging"
)

func nextPage(resp *components.Response) (any, error) {
	if href := paging.NextLink(resp.Header); href != "" {
		return absolute(resp, href), nil
	}
	if !isMarkup(resp) {
		return nil, nil
	}
	if xmltree.IsXML(resp) {
		return nextInFeed(resp)
	}
	doc, err := resp.HTML()
	if err != nil {
		return nil, err
	}
	if href := pager.Next(resp, doc); href != "" {
		return absolute(resp, href), nil
	}
	return nil, nil
}

// isMarkup reports whether a response starts with a tag, or is HTML with text
// before its first one, such as a server's warning.
func isMarkup(resp *components.Response) bool {
	text := strings.TrimSpace(resp.Text())
	isJSON := strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[")
	return strings.HasPrefix(text, "<") || !isJSON && strings.Contains(resp.Header.Get("Content-Type"), "html")
}

var relLinks = sync.OnceValues(func() (*selector.Selector, error) { return selector.Compile("a[rel][href], link[rel][href]") })

func nextInFeed(resp *components.Response) (any, error) {
	links, err := relLinks()
	if err != nil {
		return nil, err
	}
	found, err := links.Find(resp)
	for _, link := range found {
		rel, _ := link.Attr("rel")
		if href, _ := link.Attr("href"); paging.IsNextRel(rel) && href != "" && href[0] != '#' {
			return absolute(resp, xmltree.Rebase(resp.URL, link.Bases(), href)), nil
		}
	}
	return nil, err
}
