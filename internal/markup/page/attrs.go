package page

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// An attrReader reads the attributes of start tags. It cuts the usual spellings
// out of the source, and gives any other to the tokenizer that builds the tree.
type attrReader struct {
	attrs  []html.Attribute
	source string // the tag that attrs are of
}

// read returns the attributes of a whole start tag whose name ends at n: all, or
// at least the wanted ones. They are valid until the next call.
func (r *attrReader) read(source string, n int, wanted func(name string) bool) []html.Attribute {
	attrs, ok := r.plain(source, n, wanted)
	if !ok {
		z := newTokenizer(source)
		z.Next()
		attrs = z.Token().Attr
	}
	return attrs
}

// plain is like read, but declines a tag that needs the tokenizer.
func (r *attrReader) plain(source string, n int, wanted func(name string) bool) ([]html.Attribute, bool) {
	const most = 64 // each is compared with those before it
	if source == r.source {
		return r.attrs, true
	}
	r.attrs, r.source = r.attrs[:0], ""
	for rest := skipSpace(source[n:]); rest != ">" && rest != "/>"; rest = skipSpace(rest) {
		var a html.Attribute
		a, rest = cutAttr(rest)
		if a.Key == "" || len(r.attrs) == most {
			return nil, false
		}
		if wanted != nil && !wanted(a.Key) || slices.ContainsFunc(r.attrs, func(b html.Attribute) bool { return b.Key == a.Key }) {
			continue
		}
		value, ok := unescapeAttr(a.Val)
		if !ok {
			return nil, false
		}
		r.attrs = append(r.attrs, html.Attribute{Key: a.Key, Val: value})
	}
	r.source = source
	return r.attrs, true
}

// forget drops the references to the page, so that it can be freed.
func (r *attrReader) forget() {
	clear(r.attrs[:cap(r.attrs)])
	r.source = ""
}

// cutAttr takes the attribute that the rest of a tag starts with. Its Key is
// empty unless it is a name, or a name directly followed by "=" and a value.
func cutAttr(tag string) (a html.Attribute, rest string) {
	n := 0
	for n < len(tag) && 'a' <= tag[n] && tag[n] <= 'z' {
		n++
	}
	a.Key = tag[:n]
	for n < len(tag) && (isLetterOrDigit(tag[n]) || tag[n] == '-' || tag[n] == ':' || tag[n] == '_') {
		n++
	}
	if n > len(a.Key) {
		a.Key = strings.ToLower(tag[:n])
	}
	rest = tag[n:]
	value, hasValue := strings.CutPrefix(rest, "=")
	switch {
	case rest == "" || value == "":
		return html.Attribute{}, ""
	case !hasValue && endsName(rest[0]):
		return a, rest
	case !hasValue || isSpace(value[0]):
		return html.Attribute{}, ""
	case value[0] == '"' || value[0] == '\'':
		a.Val, rest, _ = strings.Cut(value[1:], value[:1])
		return a, rest
	}
	end := max(strings.IndexAny(value, space+">"), 0)
	a.Val = value[:end]
	return a, value[end:]
}

func skipSpace(text string) string {
	for text != "" && isSpace(text[0]) {
		text = text[1:]
	}
	return text
}

// commonReferences are the character references that templates write, each with its character.
var (
	commonReferences = []string{"&amp;", "&", "&lt;", "<", "&gt;", ">", "&quot;", `"`, "&#39;", "'", "&#039;", "'", "&#x27;", "'"}
	unescapeCommon   = strings.NewReplacer(commonReferences...)
)

// unescapeAttr decodes a value whose ampersands all start a common reference or
// a parameter, as in "?a=1&copy=2", where they stand for themselves.
func unescapeAttr(value string) (string, bool) {
	if strings.IndexByte(value, 0) >= 0 || strings.IndexByte(value, '\r') >= 0 {
		return "", false
	}
	first := strings.IndexByte(value, '&')
	if first < 0 {
		return value, true
	}
	for i := first; i < len(value); i++ {
		if value[i] == '&' && !startsParam(value[i+1:]) && !startsCommonReference(value[i:]) {
			return "", false
		}
	}
	return unescapeCommon.Replace(value), true
}

func startsParam(text string) bool {
	for text != "" && isLetterOrDigit(text[0]) {
		text = text[1:]
	}
	return strings.HasPrefix(text, "=")
}

func startsCommonReference(text string) bool {
	reference := text[:strings.IndexByte(text[:min(len(text), len("&#x27;"))], ';')+1]
	return len(reference) > 1 && slices.Contains(commonReferences, reference)
}
