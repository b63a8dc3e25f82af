// Colly-content does a job whose extra field is text or markdown, with Colly's
// queue, go-trafilatura and html-to-markdown. It is a program of its own, since
// those libraries would slow the start of the other Colly contestants.
package main

import (
	htmltomarkdown "github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"github.com/gocolly/colly/v2"
	"github.com/markusmobius/go-trafilatura"

	"github.com/trawl/trawl/bench/collyjob"
	"github.com/trawl/trawl/bench/spec"
)

func main() {
	job := spec.Load()
	wantsMarkdown := job.Extra == "markdown"
	converter := htmltomarkdown.NewConverter(htmltomarkdown.WithPlugins(
		base.NewBasePlugin(), commonmark.NewCommonmarkPlugin(), table.NewTablePlugin()))

	// It reads Colly's own tree, and spends nothing on dates or on other extractors.
	mainContent := func(page *colly.HTMLElement) string {
		found, err := trafilatura.ExtractDocument(page.DOM.Get(0).Parent, trafilatura.Options{
			OriginalURL: page.Request.URL, ExcludeComments: true, HtmlDateMode: trafilatura.Disabled,
			IncludeLinks: wantsMarkdown, IncludeImages: wantsMarkdown,
		})
		if err != nil { // the page has too little text
			return ""
		}
		if !wantsMarkdown {
			return found.ContentText
		}
		markdown, err := converter.ConvertNode(found.ContentNode)
		spec.Must(err)
		return string(markdown)
	}
	collyjob.Run(job, collyjob.Options{Queue: true, Extra: mainContent})
}
