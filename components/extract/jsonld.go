package extract

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/extract/internal/dom"
	"github.com/trawl/trawl/internal/markup/loosejson"
	"github.com/trawl/trawl/internal/markup/readable"
)

// A damagedBlock is JSON-LD that could not be mended.
type damagedBlock struct {
	text string
	err  error
}

// readJSONLD returns the page's JSON-LD objects, with lists and graphs opened.
func readJSONLD(_ *components.Response, doc *html.Node) (g graph) {
	for n := range dom.All(doc, atom.Script) {
		kind, _, _ := strings.Cut(readable.Attr(n, "type"), ";")
		if n.FirstChild == nil || !strings.EqualFold(strings.TrimSpace(kind), "application/ld+json") {
			continue
		}
		text := strings.TrimSpace(n.FirstChild.Data)
		values, err := loosejson.Mend(text)
		if err != nil {
			g.damaged = append(g.damaged, damagedBlock{text, fmt.Errorf("the JSON-LD block %.40q cannot be read: %w", text, err)})
		}
		for _, value := range values {
			g.objects = appendObjects(g.objects, gjson.Parse(value))
		}
	}
	return g
}

func appendObjects(objects []gjson.Result, block gjson.Result) []gjson.Result {
	for _, top := range block.Array() {
		members := top.Get(`\@graph`).Array()
		if len(members) == 0 || top.Get(`\@type`).Exists() {
			members = slices.Insert(members, 0, top)
		}
		objects = append(objects, slices.DeleteFunc(members, func(m gjson.Result) bool { return !m.IsObject() })...)
	}
	return objects
}
