package markdown_test

import (
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/trawl/trawl/components/extract/internal/dom"
	"github.com/trawl/trawl/internal/markup/idiom"
	"github.com/trawl/trawl/internal/markup/readable"
	"github.com/trawl/trawl/internal/testkit/testenv"
)

var every = flag.Int("every", 25, "check one in this many pages of each manual")

// shownText returns the text within n as it is written.
func shownText(n *html.Node) string {
	var text strings.Builder
	var walk func(*html.Node)
	walk = func(n *html.Node) {
		for c := range n.ChildNodes() {
			switch {
			case c.Type == html.TextNode:
				text.WriteString(c.Data)
			case c.DataAtom == atom.Br:
				text.WriteByte('\n')
			case c.DataAtom != atom.Head && c.DataAtom != atom.Select && c.DataAtom != atom.Svg &&
				!readable.IsUnread(c) && !readable.IsHidden(c) && !idiom.IsDecoration(c):
				walk(c)
			}
		}
	}
	walk(n)
	return text.String()
}

// characters returns the text within n, without white space.
func characters(n *html.Node) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '\u200b' || r == '\u00ad' || r == '\ufeff' {
			return -1
		}
		return r
	}, shownText(n))
}

// cells returns the rows of the tables that have a header, and neither span nor nest.
func cells(doc *html.Node) (rows []string) {
	for table := range dom.All(doc, atom.Table) {
		if dom.First(table, atom.Th) == nil || dom.IsLayout(table) || hasSpans(table) || isInTable(table) {
			continue
		}
		for tr := range dom.All(table, atom.Tr) {
			var row []string
			for cell := range tr.ChildNodes() {
				if cell.Type == html.ElementNode {
					row = append(row, characters(cell))
				}
			}
			if text := strings.TrimRight(strings.Join(row, "\t"), "\t"); text != "" {
				rows = append(rows, text)
			}
		}
	}
	return rows
}

func hasSpans(n *html.Node) bool {
	for c := range n.Descendants() {
		if strings.Trim(readable.Attr(c, "colspan"), "1")+strings.Trim(readable.Attr(c, "rowspan"), "1") != "" || c.DataAtom == atom.Table {
			return true
		}
	}
	return false
}

func isInTable(n *html.Node) bool {
	for a := range n.Ancestors() {
		if a.DataAtom == atom.Table {
			return true
		}
	}
	return false
}

// listings returns the blocks of code outside tables, with their white space.
func listings(doc *html.Node) (all []string) {
	for pre := range dom.All(doc, atom.Pre) {
		if text := strings.TrimSpace(shownText(pre)); text != "" && !isInTable(pre) {
			all = append(all, text)
		}
	}
	return all
}

// removeSpans takes the spans off the cells, since Markdown repeats a cell that spans.
var removeSpans = strings.NewReplacer("colspan=", "data-colspan=", "rowspan=", "data-rowspan=")

func TestManualsRenderAsTheirSource(t *testing.T) {
	for _, manual := range []string{"apache2-doc/manual/en", "git-doc", "python3.11/html", "postgresql-doc-15/html"} {
		t.Run(manual, func(t *testing.T) {
			t.Parallel()
			var paths []string
			err := filepath.WalkDir("/usr/share/doc/"+manual, func(path string, _ fs.DirEntry, err error) error {
				if strings.HasSuffix(path, ".html") {
					paths = append(paths, path)
				}
				return err
			})
			if err != nil || paths == nil {
				testenv.Missing(t, manual)
			}
			for i := 0; i < len(paths); i += *every {
				checkPage(t, paths[i])
			}
			t.Log(len(paths), "pages")
		})
	}
}

func checkPage(t *testing.T, path string) {
	source, err := os.ReadFile(path)
	require.NoError(t, err)
	doc, text := convert(t, removeSpans.Replace(string(source)))
	shown := render(t, text)
	want, got := characters(doc), characters(shown)
	same := 0
	for same < min(len(want), len(got)) && want[same] == got[same] {
		same++
	}
	around := func(s string) string { return s[max(same-40, 0):min(same+40, len(s))] }
	assert.Equal(t, around(want), around(got), "the text of %s", path)
	assert.Empty(t, missing(cells(doc), cells(shown)), "the rows of %s", path)
	assert.Empty(t, missing(listings(doc), listings(shown)), "the code of %s", path)
}

func missing(want, got []string) (lacking []string) {
	has := map[string]bool{}
	for _, s := range got {
		has[s] = true
	}
	for _, s := range want {
		if !has[s] {
			lacking = append(lacking, s)
		}
	}
	return lacking
}
