package main

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"

	"github.com/trawl/trawl/internal/markup/readable"
)

// A manual is one of Debian's, whose pages are labelled by their markup. They
// teach that a manual comes whole, which WCXB's labels often cut short.
type manual struct {
	site, files string
	keep, drop  string // CSS selectors
}

const manualKind = "manual"

var manuals = []manual{
	{"apache.org", "apache2-doc/manual/[efj][nra]/mod/*.html", "#page-content", "#quickview, .toplang, .outofdate, .permalink, #comments_section"},
	{"git-scm.com", "git-doc/git*.html", "#header, #content", "#toc"},
	{"postgresql.org", "postgresql-doc-15/html/*.html", "body", ".navheader, .navfooter"},
	{"python.org", "python3.11/html/[lrt]*/*.html", "div.body", ".headerlink"},
}

// manualExamples returns pages from all through each manual.
func manualExamples() (all []*example, err error) {
	const pagesEach = 20
	for _, m := range manuals {
		paths, _ := filepath.Glob(filepath.Join("/usr/share/doc", m.files)) // the patterns are valid
		if len(paths) < pagesEach {
			return nil, fmt.Errorf("install Debian's package for %s", m.files)
		}
		for i := range pagesEach {
			path := paths[(2*i+1)*len(paths)/(2*pagesEach)]
			all = append(all, &example{ID: path, Kind: manualKind, URL: "https://" + m.site, Path: path, manual: &m})
		}
	}
	return all, nil
}

// text returns what a page of the manual should give.
func (m *manual) text(doc *html.Node) string {
	dropped := cascadia.MustCompile(m.drop).MatchAll(doc)
	hidden := html.Attribute{Key: "hidden"}
	for _, n := range dropped {
		n.Attr = append(n.Attr, hidden)
	}
	var parts []string
	for _, n := range cascadia.MustCompile(m.keep).MatchAll(doc) {
		parts = append(parts, readable.Lines(n))
	}
	for _, n := range dropped {
		n.Attr = n.Attr[:len(n.Attr)-1]
	}
	return strings.Join(parts, "\n")
}
