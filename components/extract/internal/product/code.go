package product

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/trawl/trawl/components/extract/internal/dom"
	"github.com/trawl/trawl/internal/lazy"
	"github.com/trawl/trawl/internal/markup/readable"
)

// chooseSKU prefers the code that customers see to a declared one that they do
// not, which is often a database's key.
func (p *page) chooseSKU(declared string) string {
	if declared != "" && p.shows(declared) {
		return declared
	}
	return cmp.Or(p.labelled(skuLabels, asCode), p.named(skuNames, asCode), declared)
}

// shows reports whether a short text about the product holds a code.
func (p *page) shows(code string) bool {
	const shortest = 4 // a shorter code is in other numbers by chance
	return slices.ContainsFunc(p.texts, func(t text) bool {
		holds := len(code) >= shortest && len(t.words) < len(code)+40 && strings.Contains(t.words, code)
		return !t.in.isAside && (holds || t.words == code)
	})
}

// addressCodes returns the parts of the page's address that are mostly digits, the last first.
func (p *page) addressCodes(shortest int) (codes []string) {
	const most = 8
	u, err := url.Parse(p.resp.URL)
	if err != nil {
		return nil
	}
	parts := strings.FieldsFunc(u.RawQuery+"/"+u.Path, func(r rune) bool { return strings.ContainsRune("/-_.,=&", r) })
	for _, part := range slices.Backward(parts) {
		count := 0
		for _, r := range part {
			if strings.ContainsRune(digits, r) {
				count++
			}
		}
		if count >= shortest && 2*count > len(part) && len(codes) < most {
			codes = append(codes, part)
		}
	}
	return codes
}

// codeInAddress returns a long code that is both in the page's address and in its text.
func (p *page) codeInAddress() string {
	for _, code := range p.addressCodes(5) {
		for _, spelling := range [...]string{code, strings.ToUpper(code)} {
			if p.shows(spelling) {
				return spelling
			}
		}
	}
	return ""
}

// keyInAddress returns a code in the page's address that its markup calls the product's id.
func (p *page) keyInAddress() string {
	var keys []string
	for n := range p.doc.Descendants() {
		for _, a := range n.Attr {
			name := a.Key
			if name == "value" {
				name = cmp.Or(readable.Attr(n, "name"), readable.Attr(n, "id"))
			}
			if len(a.Val) < 20 && strings.ContainsAny(a.Val, digits) && dom.Split(name).Has(keyNames...) {
				keys = append(keys, a.Val)
			}
		}
	}
	for _, code := range p.addressCodes(4) {
		for _, spelling := range [...]string{code, strings.TrimLeftFunc(code, inSign)} { // as in p1234
			if slices.Contains(keys, spelling) {
				return spelling
			}
		}
	}
	return ""
}

// codeInMarkup returns the SKU that attributes and hidden elements give, if
// it is near the heading or the only one.
func (p *page) codeInMarkup() string {
	for _, e := range p.elements {
		if code := skuOf(e.node); code != "" && !e.isAside && (e.holdsHeading || p.remoteness(e) < 2) {
			return code
		}
	}
	var codes []string
	for n := range p.doc.Descendants() {
		if code := skuOf(n); code != "" {
			codes = append(codes, code)
		}
	}
	return only(codes)
}

func skuOf(n *html.Node) string {
	for _, a := range n.Attr {
		switch {
		case strings.HasPrefix(a.Key, "data-") && strings.HasSuffix(a.Key, "sku"):
			return asCode(a.Val)
		case (a.Key == "itemprop" || a.Key == "name") && strings.EqualFold(a.Val, "sku"):
			value, isStated := readable.Stated(n, readable.Words)
			if !isStated && n.FirstChild != nil && n.FirstChild.Type == html.TextNode {
				value = n.FirstChild.Data
			}
			return asCode(value)
		}
	}
	return ""
}

// skuInScript matches what follows the key.
var skuInScript = lazy.Regexp(`^\\?["']?\s*[:=]\s*\\?["']([\w./ -]{2,40})\\?["']`)

// codeInScripts returns the SKU that the page's scripts hold, if they hold only one.
func (p *page) codeInScripts() string {
	const longest = 60
	var codes []string
	for script := range dom.All(p.doc, atom.Script) {
		if script.FirstChild == nil {
			continue
		}
		for _, key := range [...]string{"sku", "Sku", "SKU"} {
			_, after, _ := strings.Cut(script.FirstChild.Data, key)
			for rest := range strings.SplitSeq(after, key) {
				if m := skuInScript().FindStringSubmatch(rest[:min(len(rest), longest)]); m != nil && asCode(m[1]) != "" {
					codes = append(codes, asCode(m[1]))
				}
			}
		}
	}
	return only(codes)
}

// only returns the code that all are, or "".
func only(codes []string) string {
	if codes = slices.Compact(codes); len(codes) != 1 {
		return ""
	}
	return codes[0]
}
