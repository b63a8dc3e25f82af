package parser

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/extract"
	"github.com/trawl/trawl/components/selector"
)

// followAuto is the value of [Options.Follow] that finds the next page by itself.
const followAuto = "auto"

// nextPage is the source of followAuto. Any further way to find the next page
// goes in its list.
var nextPage = extract.Field{Kind: components.Text, Get: func(resp *components.Response) (any, error) {
	for _, find := range []extract.Func{nextInHeader, nextInMarkup} {
		if link, err := find(resp); link != nil || err != nil {
			return link, err
		}
	}
	return nil, nil
}}

var linkHeader = sync.OnceValue(func() (s struct{ link, param *regexp.Regexp }) {
	s.link = regexp.MustCompile(`<([^>]*)>((?:"(?:\\.|[^"\\])*"|[^",<])*)`)
	s.param = regexp.MustCompile(`;\s*([^\s=;]+)\s*=\s*("(?:\\.|[^"\\])*"|[^;\s]*)`)
	return s
})

// nextInHeader reads the Link header of RFC 8288.
func nextInHeader(resp *components.Response) (any, error) {
	for _, line := range resp.Header["Link"] {
		for _, link := range linkHeader().link.FindAllStringSubmatch(line, -1) {
			for _, param := range linkHeader().param.FindAllStringSubmatch(link[2], -1) {
				if strings.EqualFold(param[1], "rel") && isNext(strings.Trim(param[2], `"'`)) {
					return link[1], nil
				}
			}
		}
	}
	return nil, nil
}

var relLinks = sync.OnceValues(func() (*selector.Selector, error) { return selector.Compile("a[rel][href], link[rel][href]") })

func nextInMarkup(resp *components.Response) (any, error) {
	links, err := relLinks()
	if err != nil || !isMarkup(resp.Text()) {
		return nil, err
	}
	found, err := links.Find(resp)
	for _, link := range found {
		rel, _ := link.Attr("rel")
		if href, _ := link.Attr("href"); isNext(rel) && href != "" && href[0] != '#' {
			return href, nil
		}
	}
	return nil, err
}

func isNext(rel string) bool { return slices.Contains(strings.Fields(strings.ToLower(rel)), "next") }
