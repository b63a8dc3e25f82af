package persistence

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/naming"
	"github.com/trawl/trawl/internal/record/row"
)

// A template names the files of an output.
type template struct {
	root    string   // the fixed folder, or the archive
	archive bool     // root is a .zip file
	pattern string   // the rest, with slashes
	parts   []string // pattern without its extension: text and placeholders by turns
	ext     string
}

// batchMark stands for the batch's number in a rendered name. No safe name has it.
const batchMark = "\x00"

func parseTemplate(s string) (*template, error) {
	s = filepath.ToSlash(s)
	brace := strings.IndexByte(s, '{')
	if brace < 0 {
		return nil, errors.New("the name has no placeholder, such as {site}, {path} or {batch}")
	}
	folder, _ := path.Split(s[:brace])
	t := &template{root: filepath.Clean(folder), pattern: s[len(folder):]}
	t.archive = strings.EqualFold(filepath.Ext(t.root), ".zip")
	if !filepath.IsLocal(t.pattern) || path.Clean(t.pattern) != t.pattern {
		return nil, errors.New(`no part of the name after a placeholder may be empty, "." or ".."`)
	}
	rest, ext, compression := SplitExt(t.pattern)
	ext += compression
	if strings.ContainsAny(ext, "{}") {
		rest, ext = t.pattern, ""
	}
	t.ext = ext
	for {
		text, after, opened := strings.Cut(rest, "{")
		name, after, closed := strings.Cut(after, "}")
		if strings.Contains(text, "}") || opened && (!closed || name == "" || strings.Contains(name, "{")) {
			return nil, errors.New("each placeholder must be a name within braces, such as {site}")
		}
		t.parts = append(t.parts, text)
		if !opened {
			return t, nil
		}
		t.parts, rest = append(t.parts, name), after
	}
}

func (t *template) has(placeholder string) bool {
	return strings.Contains(t.pattern, "{"+placeholder+"}")
}

// checkFields reports a placeholder that items with these fields cannot fill.
func (t *template) checkFields(fields components.Record) error {
	for i := 1; i < len(t.parts) && len(fields) > 0; i += 2 {
		if _, ok := row.Lookup(fields, t.parts[i]); !ok && !slices.Contains([]string{"site", "path", "batch"}, t.parts[i]) {
			return fmt.Errorf("the items have no field %q to name files by", t.parts[i])
		}
	}
	return nil
}

// render returns the name for an item, without its extension, and its page.
func (t *template) render(ctx context.Context, e entry) (stem, page string, err error) {
	own, _ := e.fields.Get("url").(string)
	page = cmp.Or(own, e.origin.URL)
	var b strings.Builder
	for i, part := range t.parts {
		switch {
		case i%2 == 0:
			b.WriteString(part)
		case part == "batch":
			b.WriteString(batchMark)
		case page == "" && crawl.Origins(ctx) != nil && (part == "path" || part == "site" && siteOf(e, page) == ""):
			return "", "", fmt.Errorf("{%s} needs the item's page; give the items a url field, or pass them on unchanged and in order", part)
		case part == "path":
			b.WriteString(pagePath(page))
		case part == "site":
			b.WriteString(naming.Segment(strings.ReplaceAll(siteOf(e, page), ":", "_")))
		default:
			f, ok := row.Lookup(e.fields, part)
			if !ok {
				crawl.Warn(ctx, fmt.Sprintf("%s: some items have no field %q, so their file's name has %s in its place", t.pattern, part, naming.Segment("")))
			}
			b.WriteString(naming.Segment(row.Text(f)))
		}
	}
	return t.sanitize(b.String()), page, nil
}

// sanitize fixes a name whose parts are safe alone but not together: an overlong
// element, a folder with the name of a file, or another file's partial name.
func (t *template) sanitize(stem string) string {
	elems := strings.Split(stem, "/")
	for i, elem := range elems {
		if len(elem) > 200 {
			elem = naming.Segment(elem) + strings.Repeat(batchMark, strings.Count(elem, batchMark))
		}
		taken := ".partial"
		if i < len(elems)-1 {
			taken = t.ext
		}
		if taken != "" && strings.EqualFold(elem[max(0, len(elem)-len(taken)):], taken) {
			elem += "_"
		}
		elems[i] = elem
	}
	return strings.Join(elems, "/")
}

func siteOf(e entry, page string) string {
	own, _ := e.fields.Get("site").(string)
	if site := cmp.Or(own, e.origin.Site); site != "" {
		return site
	}
	host, _, _ := splitURL(page)
	return strings.TrimPrefix(strings.ToLower(host), "www.")
}

// splitURL stands in for net/url, which refuses some URLs that browsers accept.
func splitURL(s string) (host, path, query string) {
	s, _, _ = strings.Cut(s, "#")
	path, query, _ = strings.Cut(s, "?")
	if _, rest, ok := strings.Cut(path, "://"); ok {
		host, path, _ = strings.Cut(rest, "/")
	}
	return host[strings.LastIndexByte(host, '@')+1:], path, query
}

// pagePath returns a URL's path and query as a relative path with no ".html".
func pagePath(page string) string {
	_, page, query := splitURL(page)
	folder, file := path.Split(page)
	if ext := path.Ext(file); strings.EqualFold(ext, ".html") || strings.EqualFold(ext, ".htm") {
		file = strings.TrimSuffix(file, ext)
	}
	file = cmp.Or(file, "index")
	if query != "" {
		file += "@" + query
	}
	elems := append(strings.FieldsFunc(folder, func(r rune) bool { return r == '/' }), file)
	for i, elem := range elems {
		if plain, err := url.PathUnescape(elem); err == nil {
			elem = plain
		}
		elems[i] = naming.Segment(elem)
	}
	name := strings.Join(elems, "/")
	if len(name) > 500 { // macOS allows 1,024 bytes for the whole path
		return naming.Segment(name)
	}
	return name
}
