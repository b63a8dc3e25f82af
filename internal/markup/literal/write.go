package literal

import (
	"bytes"
	"strings"

	"golang.org/x/net/html"

	"github.com/trawl/trawl/internal/lazy"
)

// A Writer writes a document, node by node.
type Writer struct {
	out  bytes.Buffer
	open []string
	code strings.Builder // the text so far of the open script or style
}

// NewWriter starts a document.
func NewWriter() *Writer {
	w := &Writer{}
	w.out.WriteString(mark)
	return w
}

// Bytes returns what has been written.
func (w *Writer) Bytes() []byte { return w.out.Bytes() }

var (
	textEscaper  = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "\r", "&#13;", "\x00", "\uFFFD")
	valueEscaper = strings.NewReplacer("&", "&amp;", `"`, "&quot;", "\r", "&#13;", "\x00", "\uFFFD")
)

// Doctype writes HTML's doctype.
func (w *Writer) Doctype() { w.out.WriteString("<!DOCTYPE html>") }

// Start opens an element. A script or a style may hold only text.
func (w *Writer) Start(name string, attrs []html.Attribute) {
	w.open = append(w.open, name)
	w.out.WriteString("<" + name)
	for _, a := range attrs {
		w.out.WriteString(" " + a.Key + `="` + valueEscaper.Replace(a.Val) + `"`)
	}
	w.out.WriteByte('>')
}

// End closes the innermost element.
func (w *Writer) End() {
	name := w.open[len(w.open)-1]
	w.open = w.open[:len(w.open)-1]
	if isCode(name) {
		w.out.WriteString(escapeCode(w.code.String()))
		w.code.Reset()
	}
	if !isVoid(name) {
		w.out.WriteString("</" + name + ">")
	}
}

// Text writes a text node.
func (w *Writer) Text(text string) {
	if len(w.open) > 0 && isCode(w.open[len(w.open)-1]) {
		w.code.WriteString(text)
		return
	}
	w.out.WriteString(textEscaper.Replace(text))
}

// Comment writes a comment.
func (w *Writer) Comment(text string) { w.out.WriteString("<!--" + textEscaper.Replace(text) + "-->") }

// Markup writes what a browser has serialized, which ends its own elements.
func (w *Writer) Markup(markup string) { w.out.WriteString(markup) }

var (
	codeEndTag     = lazy.Regexp(`(?i)</(script|style)`)
	scriptStartTag = lazy.Regexp(`(?i)<(script[\s/>])`)
)

// escapeCode respells what would move the end of a script or a style, in a way
// that means the same within a string of JSON or JavaScript.
func escapeCode(code string) string {
	code = codeEndTag().ReplaceAllString(code, `<\/$1`)
	if strings.Contains(code, "<!--") {
		code = scriptStartTag().ReplaceAllString(code, `\u003c$1`)
	}
	return code
}
