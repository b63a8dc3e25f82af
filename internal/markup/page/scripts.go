package page

import (
	"crypto/rand"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// marker returns a word that no page holds.
var marker = sync.OnceValue(rand.Text)

// longScript is the length from which a script or a style is not copied out of its page.
const longScript = 256

// build returns what html.Parse does.
func (m *meter) build(text string) (*html.Node, error) {
	if root := buildTidy(text, m.step); root != nil {
		return root, m.err
	}
	return m.parseWithoutScripts(text)
}

// parseWithoutScripts returns what html.Parse does. Scripts and styles are half
// of many a page, and the parser would read them byte by byte and copy them three
// times, so it gets a marker for each long one, and the text is put back in the tree.
func (m *meter) parseWithoutScripts(text string) (*html.Node, error) {
	if rest, scripts := cutScripts(text); len(scripts) > 0 {
		root, err := m.parse(rest)
		if err != nil || restoreScripts(root, scripts) {
			return root, err
		}
	}
	return m.parse(text)
}

// A script is the text of a script or style element.
type script struct {
	element atom.Atom
	text    string
}

// cutScripts takes out what looks like the text of long scripts and styles. It may be
// wrong about where one starts, which restoreScripts then finds.
func cutScripts(text string) (rest string, scripts []script) {
	var kept []string
	done := 0
	for i := 0; ; {
		n := strings.IndexByte(text[i:], '<')
		if n < 0 || i+n+1 == len(text) {
			break
		}
		tag := text[i+n:]
		i += n + 1
		if tag[1] == '!' && strings.HasPrefix(tag, "<!--") {
			i = len(text) - len(afterComment(tag))
		}
		if tag[1] != 's' && tag[1] != 'n' && tag[1] != 't' {
			continue
		}
		n = nameEnd(tag[:min(len(tag), len("<noscript>"))], 1)
		name := atomOf(tag[1:n])
		if name != atom.Svg && !isRawText(name) {
			continue
		}
		n, _ = tagEnd(tag, n)
		start := i - 1 + n
		i = start + rawTextEnd(text[start:], name)
		if raw := text[start:i]; (name == atom.Script || name == atom.Style) && len(raw) >= longScript && !strings.Contains(raw, "\x00") {
			kept = append(kept, text[done:start], marker(), strconv.Itoa(len(scripts)))
			scripts, done = append(scripts, script{name, raw}), i
		}
	}
	return strings.Join(append(kept, text[done:]), ""), scripts
}

// restoreScripts reports whether each marker became the whole text of a script or a
// style. If so, the parser was reading raw text there, and would have read all
// that was cut as such.
func restoreScripts(root *html.Node, scripts []script) bool {
	left := len(scripts)
	for n := range root.Descendants() {
		if n.DataAtom != atom.Script && n.DataAtom != atom.Style || n.Namespace != "" || n.FirstChild == nil {
			continue
		}
		number, marked := strings.CutPrefix(n.FirstChild.Data, marker())
		if i, err := strconv.Atoi(number); marked && err == nil && i < len(scripts) && scripts[i].element == n.DataAtom {
			n.FirstChild.Data = unixNewlines(scripts[i].text)
			left--
			if left == 0 {
				return true
			}
		}
	}
	return false
}
