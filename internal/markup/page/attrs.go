package page

import (
	"slices"
	"strings"

	tdparse "github.com/tdewolff/parse/v2"
	lex "github.com/tdewolff/parse/v2/html"
	"golang.org/x/net/html"
)

// An attrReader reads the attributes of start tags. The tdewolff lexer does it
// where it agrees with browsers, and rare spellings go to the tokenizer that
// builds the tree.
type attrReader struct {
	attrs  []html.Attribute
	source string         // the tag that attrs are of
	in     *tdparse.Input // starts with a copy of one tag, since the lexer writes to its input
}

// read returns the attributes of a whole start tag whose name ends at n: all, or
// at least the wanted ones. They are valid until the next call.
func (r *attrReader) read(source string, n int, wanted func(name string) bool) []html.Attribute {
	attrs, ok := r.lexed(source, n, wanted)
	if !ok {
		z := newTokenizer(source)
		z.Next()
		attrs = z.Token().Attr
	}
	return attrs
}

// lexed is like read, but declines a tag that is not for the lexer.
func (r *attrReader) lexed(source string, n int, wanted func(name string) bool) ([]html.Attribute, bool) {
	if source != r.source {
		r.attrs, r.source = r.attrs[:0], ""
		if source[n] != '>' && !r.lex(source, n, wanted) {
			return nil, false
		}
		r.source = source
	}
	return r.attrs, true
}

// forget drops the references to the page, so that it can be freed.
func (r *attrReader) forget() {
	clear(r.attrs[:cap(r.attrs)])
	r.source = ""
}

func (r *attrReader) lex(source string, n int, wanted func(string) bool) bool {
	if r.in == nil {
		const longestLexedTag = 4 << 10
		r.in = tdparse.NewInputBytes(make([]byte, longestLexedTag))
	}
	in := r.in
	if source[n] == '/' || copy(in.Bytes(), source) < len(source) {
		return false
	}
	in.Reset()
	lexer := lex.NewLexer(in)
	lexer.Next()
	for {
		from := in.Offset()
		if kind, _ := lexer.Next(); kind != lex.AttributeToken {
			return in.Offset() == len(source)
		}
		lexed := lexer.AttrKey()
		if len(lexed) == 0 || in.Offset() >= len(source) || slices.Contains(lexed, '/') || slices.Contains(lexed, 0) {
			return false
		}
		for isSpace(source[from]) {
			from++
		}
		key := source[from : from+len(lexed)]
		if key != string(lexed) {
			key = string(lexed) // the lexer has lowered its case
		}
		if wanted != nil && !wanted(key) || slices.ContainsFunc(r.attrs, func(a html.Attribute) bool { return a.Key == key }) {
			continue
		}
		value := source[in.Offset()-len(lexer.AttrVal()) : in.Offset()]
		if len(value) >= 2 && (value[0] == '"' || value[0] == '\'') {
			value = value[1 : len(value)-1]
		}
		value, ok := unescapeAttr(value)
		if !ok {
			return false
		}
		r.attrs = append(r.attrs, html.Attribute{Key: key, Val: value})
	}
}

// unescapeAttr decodes a value whose only ampersands are "&amp;", or start a
// parameter, as in "?a=1&copy=2", and so stand for themselves.
func unescapeAttr(value string) (string, bool) {
	if strings.IndexByte(value, 0) >= 0 || strings.IndexByte(value, '\r') >= 0 {
		return "", false
	}
	_, rest, found := strings.Cut(value, "&")
	if !found {
		return value, true
	}
	for param := range strings.SplitSeq(rest, "&") {
		if name, _, ok := strings.Cut(param, "="); !strings.HasPrefix(param, "amp;") && (!ok || !isWord(name)) {
			return "", false
		}
	}
	return strings.ReplaceAll(value, "&amp;", "&"), true
}

func isWord(s string) bool {
	for i := range len(s) {
		if !isLetterOrDigit(s[i]) {
			return false
		}
	}
	return true
}
