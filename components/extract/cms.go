package extract

import (
	"cmp"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/extract/internal/dom"
	"github.com/trawl/trawl/internal/markup/readable"
)

// systems are known by their name in a generator tag, or by a part of the
// address of their scripts and style sheets.
var systems = [...]struct{ name, asset string }{
	{"WordPress", "/wp-content/"}, {"WordPress", "/wp-includes/"}, {"Drupal", "/sites/default/files/"},
	{"Joomla", "/media/system/js/"}, {"TYPO3", "/typo3temp/"}, {"TYPO3", "/typo3conf/"},
	{"Shopify", "/cdn/shop/"}, {"Shopify", "cdn.shopify.com/s/files/"}, {"Wix", "static.parastorage.com/"},
	{"Squarespace", "assets.squarespace.com/"}, {"Webflow", ".website-files.com/"}, {"Jimdo", ".jimstatic.com/"},
	{"Magento", "/frontend/Magento/"}, {"MediaWiki", "/load.php?"}, {"Weebly", ".editmysite.com/"},
	{"Adobe Experience Manager", "/etc.clientlibs/"}, {"Sphinx", "_static/documentation_options.js"},
}

// cms prefers a known system to the first generator tag, which is often a plug-in's.
func cms(resp *components.Response, doc *html.Node) (any, error) {
	var byAsset string
	generator := resp.Header.Get("X-Generator")
	for n := doc; n != nil; n = dom.Next(n, doc) {
		switch {
		case n.DataAtom == atom.Meta && strings.EqualFold(readable.Attr(n, "name"), "generator"):
			content := readable.Fold(readable.Attr(n, "content"))
			for _, s := range systems {
				if strings.HasPrefix(content, s.name) {
					return s.name, nil
				}
			}
			generator = cmp.Or(generator, content)
		case byAsset == "" && (n.DataAtom == atom.Script || n.DataAtom == atom.Link):
			byAsset = systemOf(n)
		}
	}
	return optional(cmp.Or(byAsset, withoutVersion(generator)))
}

func systemOf(n *html.Node) string {
	address := cmp.Or(readable.Attr(n, "src"), readable.Attr(n, "href"))
	for _, s := range systems {
		if strings.Contains(address, s.asset) {
			return s.name
		}
	}
	return ""
}

// withoutVersion makes "Hugo" of "Hugo 0.120 (extended)".
func withoutVersion(generator string) string {
	words := strings.Fields(generator)
	for i, word := range words {
		if rest := strings.TrimLeft(word, "vV"); i > 0 && rest != "" && !unicode.IsLetter([]rune(rest)[0]) {
			return strings.Join(words[:i], " ")
		}
	}
	return generator
}
