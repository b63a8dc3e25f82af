package extract

import (
	"regexp"
	"strings"
	"sync"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/extract/internal/pager"
)

func nextPage(resp *components.Response) (any, error) {
	if href := nextInHeader(resp); href != "" {
		return absolute(resp, href), nil
	}
	if !strings.HasPrefix(strings.TrimSpace(resp.Text()), "<") {
		return nil, nil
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
