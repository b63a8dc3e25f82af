package extract

import (
	"regexp"
	"strings"
	"sync"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/extract/internal/pager"
	"github.com/trawl/trawl/components/selector"
	"github.com/trawl/trawl/internal/markup/xmltree"
)

func nextPage(resp *components.Response) (any, error) {
	if href := nextInHeader(resp); href != "" {
		return absolute(resp, href), nil
	}
	if !strings.HasPrefix(strings.TrimSpace(resp.Text()), "<") {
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

var relLinks = sync.OnceValues(func() (*selector.Selector, error) { return selector.Compile("a[rel][href], link[rel][href]") })

func nextInFeed(resp *components.Response) (any, error) {
	links, err := relLinks()
	if err != nil {
		return nil, err
	}
	found, err := links.Find(resp)
	for _, link := range found {
		rel, _ := link.Attr("rel")
		if href, _ := link.Attr("href"); pager.IsNext(rel) && href != "" && href[0] != '#' {
			return absolute(resp, xmltree.Rebase(resp.URL, link.Bases(), href)), nil
		}
	}
	return nil, err
}

var linkHeader = sync.OnceValue(func() (s struct{ link, param *regexp.Regexp }) {
	s.link = regexp.MustCompile(`<([^>]*)>((?:"(?:\\.|[^"\\])*"|[^",<])*)`)
	s.param = regexp.MustCompile(`;\s*([^\s=;]+)\s*=\s*("(?:\\.|[^"\\])*"|[^;\s]*)`)
	return s
})

// nextInHeader reads the Link header of RFC 8288.
func nextInHeader(resp *components.Response) string {
	for _, line := range resp.Header["Link"] {
		for _, link := range linkHeader().link.FindAllStringSubmatch(line, -1) {
			for _, param := range linkHeader().param.FindAllStringSubmatch(link[2], -1) {
				if strings.EqualFold(param[1], "rel") && pager.IsNext(strings.Trim(param[2], `"'`)) {
					return link[1]
				}
			}
		}
	}
	return ""
}
