package extract

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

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
		return nextInJSON(resp), nil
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

// An API names its next page by one of nextKeys, at the top or in an object under one of pagingKeys.
var (
	nextKeys   = []string{"next", "next_page", "nextpage", "next_url", "nexturl", "next_page_url", "nextpageurl", "nextlink", "next_link", "@odata.nextlink"}
	pagingKeys = []string{"links", "_links", "meta", "paging", "pagination", "info"}
)

func nextInJSON(resp *components.Response) any {
	text := strings.TrimSpace(resp.Text())
	if !strings.HasPrefix(text, "{") {
		return nil
	}
	top := gjson.Parse(text)
	href := nextInObject(top, 2)
	// In a single record, it may lead to the next record.
	if href == "" || !strings.Contains(href, "?") && !paging.IsPaged("https://host/"+href) && !holdsRecords(top) {
		return nil
	}
	return absolute(resp, href)
}

func holdsRecords(object gjson.Result) bool {
	for _, value := range object.ForEach {
		if value.IsArray() && value.Get("0").IsObject() {
			return !object.Get("id").Exists()
		}
	}
	return false
}

// nextInObject returns the address of the next page in an object, or so many levels down, or "".
func nextInObject(object gjson.Result, levels int) string {
	for key, value := range object.ForEach {
		switch name := strings.ToLower(key.Str); {
		case slices.Contains(nextKeys, name):
			if href := cmp.Or(value.Str, value.Get("href").Str); isAddress(href) {
				return href
			}
		case levels > 0 && value.IsObject() && slices.Contains(pagingKeys, name):
			if href := nextInObject(value, levels-1); href != "" {
				return href
			}
		}
	}
	return ""
}

// isAddress tells an address from a cursor.
func isAddress(text string) bool {
	return strings.HasPrefix(text, "http://") || strings.HasPrefix(text, "https://") || strings.HasPrefix(text, "/") || strings.HasPrefix(text, "?")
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
