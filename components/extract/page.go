package extract

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/extract/internal/dom"
	"github.com/trawl/trawl/internal/markup/readable"
	"github.com/trawl/trawl/internal/record/value"
	"github.com/trawl/trawl/internal/web/weburl"
)

func title(resp *components.Response) (any, error) { return optional(resp.Title()) }

// metaContent returns the content of the first meta tag of this name that has any.
func metaContent(doc *html.Node, name string) string {
	for n := range dom.All(doc, atom.Meta) {
		for _, a := range n.Attr {
			names := a.Key == "name" || a.Key == "property" || a.Key == "itemprop" || a.Key == "http-equiv"
			if names && strings.EqualFold(strings.TrimSpace(a.Val), name) {
				if content := readable.Fold(readable.Attr(n, "content")); content != "" {
					return content
				}
			}
		}
	}
	return ""
}

func meta(name string) (Func, error) {
	return dom.OnTree(func(_ *components.Response, doc *html.Node) (any, error) {
		return metaContent(doc, name), nil
	}), nil
}

func description(_ *components.Response, doc *html.Node) (any, error) {
	return cmp.Or(metaContent(doc, "description"), metaContent(doc, "og:description")), nil
}

func keywords(_ *components.Response, doc *html.Node) (any, error) {
	return distinct(strings.FieldsFunc(metaContent(doc, "keywords"), func(r rune) bool {
		return strings.ContainsRune(",;，、", r)
	}))
}

// distinct lists the texts that are not blank, each once; none is no value.
func distinct(texts []string) (any, error) {
	var list []any
	seen := make(map[string]bool, len(texts))
	for _, s := range texts {
		if s = strings.TrimSpace(s); s != "" && !seen[s] {
			seen[s] = true
			list = append(list, s)
		}
	}
	if list == nil {
		return nil, nil
	}
	return list, nil
}

func language(resp *components.Response, doc *html.Node) (any, error) {
	var tag string
	if root := dom.First(doc, atom.Html); root != nil {
		tag = readable.Fold(cmp.Or(readable.Attr(root, "lang"), readable.Attr(root, "xml:lang")))
	}
	if tag == "" {
		tag = cmp.Or(metaContent(doc, "content-language"), resp.Header.Get("Content-Language"), metaContent(doc, "og:locale"))
	}
	tag, _, _ = strings.Cut(tag, ",")
	return optional(strings.ReplaceAll(strings.TrimSpace(tag), "_", "-"))
}

func canonical(resp *components.Response, doc *html.Node) (any, error) {
	for n := range dom.All(doc, atom.Link) {
		if href := readable.Attr(n, "href"); href != "" && slices.Contains(strings.Fields(strings.ToLower(readable.Attr(n, "rel"))), "canonical") {
			return optional(absolute(resp, href))
		}
	}
	return nil, nil
}

// absolute resolves href against the page, or leaves what is no web address.
func absolute(resp *components.Response, href string) string {
	if resolved, err := resp.Resolve(href); err == nil {
		return strings.Clone(weburl.Redact(resolved))
	}
	return readable.Fold(href)
}

func openGraph(name string) (Func, error) {
	name = "og:" + strings.ToLower(name)
	return dom.OnTree(func(resp *components.Response, doc *html.Node) (any, error) {
		return graphValue(resp, name, metaContent(doc, name)), nil
	}), nil
}

func graphValue(resp *components.Response, name, content string) string {
	if content != "" && (name == "og:image" || name == "og:video" || name == "og:audio" || strings.HasSuffix(name, "url")) {
		return absolute(resp, content)
	}
	return content
}

func allOpenGraph(resp *components.Response, doc *html.Node) (any, error) {
	graph := map[string]string{}
	for n := range dom.All(doc, atom.Meta) {
		name := strings.ToLower(strings.TrimSpace(cmp.Or(readable.Attr(n, "property"), readable.Attr(n, "name"))))
		if key, ok := strings.CutPrefix(name, "og:"); ok && graph[key] == "" {
			graph[key] = graphValue(resp, name, readable.Fold(readable.Attr(n, "content")))
		}
	}
	if len(graph) == 0 {
		return nil, nil
	}
	return value.Marshal(graph)
}

func links(resp *components.Response) (any, error) {
	all, err := resp.Links()
	if len(all) == 0 {
		return nil, err
	}
	list := make([]any, len(all))
	for i, link := range all {
		list[i] = strings.Clone(weburl.Redact(link.URL))
	}
	return list, nil
}

// contacts makes a field that lists the targets of links with this scheme.
func contacts(scheme string) Func {
	return dom.OnTree(func(_ *components.Response, doc *html.Node) (any, error) {
		var found []string
		for n := range dom.All(doc, atom.A) {
			if href := strings.TrimSpace(readable.Attr(n, "href")); len(href) > len(scheme) && strings.EqualFold(href[:len(scheme)], scheme) {
				targets, _, _ := strings.Cut(strings.TrimLeft(href[len(scheme):], "/"), "?")
				found = append(found, strings.Split(readable.Fold(unescape(targets)), ",")...)
			}
		}
		return distinct(found)
	})
}

// unescape undoes percent-encoding, if that gives text.
func unescape(s string) string {
	if plain, err := url.PathUnescape(s); err == nil && utf8.ValidString(plain) {
		return plain
	}
	return s
}

func mobileReady(_ *components.Response, doc *html.Node) (any, error) {
	viewport := strings.ToLower(strings.ReplaceAll(metaContent(doc, "viewport"), " ", ""))
	scaled := strings.Contains(viewport, "initial-scale=1") && !strings.Contains(viewport, "width=")
	return scaled || strings.Contains(viewport, "width=device-width"), nil
}
