package readable

import (
	"cmp"
	"path"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Address returns the address, as written, that an element stands for: its own,
// that of the first link in it, or that of the link around it.
func Address(n *html.Node) (address string, ok bool) {
	if address, ok = ownAddress(n); ok {
		return address, true
	}
	for inner := range n.Descendants() {
		if href, ok := lookup(inner, "href"); ok && inner.Data == "a" {
			return href, true
		}
	}
	for outer := range n.Ancestors() {
		if href, ok := lookup(outer, "href"); ok && outer.Data == "a" {
			return href, true
		}
	}
	return "", false
}

func ownAddress(n *html.Node) (string, bool) {
	if href, ok := lookup(n, "href"); ok {
		return href, true
	}
	switch n.DataAtom {
	case atom.Img, atom.Source, atom.Iframe, atom.Picture, atom.Video, atom.Audio:
		// An element that has only a placeholder has no address, not its link's.
		if HasAttr(n, "src") || Picture(n) != "" {
			return Picture(n), true
		}
	case atom.Object:
		return lookup(n, "data")
	}
	for _, name := range [...]string{"src", "url"} {
		if address, ok := lookup(n, name); ok {
			return address, true
		}
	}
	switch n.Data {
	case "meta":
		return lookup(n, "content")
	case "input", "data":
		return lookup(n, "value")
	}
	return "", false
}

// Picture returns the address, as written, of what an img shows once the page's
// scripts have loaded it, or "". It also reads picture, source, video, audio
// and iframe elements.
func Picture(n *html.Node) string {
	for _, name := range [...]string{"data-src", "data-lazy-src", "data-original", "data-lazy", "data-actualsrc", "data-echo"} {
		// Some pages keep a flag there, or a template such as photo_{width}.jpg.
		if lazy := strings.TrimSpace(Attr(n, name)); strings.ContainsAny(lazy, "./") && !strings.Contains(lazy, "{") && !isPlaceholder(lazy) {
			return lazy
		}
	}
	if lazy := largest(cmp.Or(Attr(n, "data-srcset"), Attr(n, "data-lazy-srcset"))); lazy != "" {
		return lazy
	}
	src := strings.TrimSpace(Attr(n, "src"))
	if src != "" && !isPlaceholder(src) {
		return src
	}
	return cmp.Or(largest(Attr(n, "srcset")), innerPicture(n), src)
}

// innerPicture returns the address of an element's img, else of its first source.
func innerPicture(n *html.Node) (address string) {
	for c := range n.ChildNodes() {
		if c.DataAtom != atom.Img && c.DataAtom != atom.Source {
			continue
		}
		if found := Picture(c); found != "" && !isPlaceholder(found) && (address == "" || c.DataAtom == atom.Img) {
			address = found
		}
	}
	return address
}

func isPlaceholder(address string) bool {
	if strings.HasPrefix(address, "data:") || address == "about:blank" {
		return true
	}
	name := strings.ToLower(path.Base(address))
	for _, stem := range [...]string{"placeholder", "blank.", "spacer.", "pixel.", "transparent.", "loading.", "lazy", "1x1."} {
		if strings.HasPrefix(name, stem) {
			return true
		}
	}
	return false
}

// largest returns the widest or densest picture of a srcset. An address there
// ends at white space, and may itself hold commas.
func largest(srcset string) (best string) {
	const spaces = " \t\n\r\f"
	var bestSize float64
	for {
		srcset = strings.TrimLeft(srcset, spaces+",")
		if srcset == "" {
			return best
		}
		address, descriptor := srcset, ""
		srcset = ""
		if end := strings.IndexAny(address, spaces); end >= 0 {
			address, srcset = address[:end], address[end:]
		}
		if !strings.HasSuffix(address, ",") {
			descriptor, srcset, _ = strings.Cut(srcset, ",")
		}
		size, err := strconv.ParseFloat(strings.Trim(descriptor, spaces+"wx"), 64)
		if err != nil {
			size = 1
		}
		if size > bestSize && !strings.HasPrefix(address, "data:") {
			best, bestSize = strings.TrimRight(address, ","), size
		}
	}
}
