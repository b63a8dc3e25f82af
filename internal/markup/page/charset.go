package page

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/atom"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"

	"github.com/trawl/trawl/internal/web/media"
)

// decode returns a body as UTF-8, and the legacy encoding, if any, in which the
// queries of its links are sent.
func decode(raw, contentType string) (text string, queries encoding.Encoding) {
	valid := utf8.ValidString(raw)
	enc, bom := sniff(raw, contentType, valid)
	if enc == unicode.UTF8 && valid {
		return raw[bom:], nil
	}
	decoder := enc.NewDecoder()
	if enc == simplifiedchinese.GBK { // which on the web has GB18030's four-byte forms
		decoder = simplifiedchinese.GB18030.NewDecoder()
	}
	text, _ = decoder.String(raw[bom:]) // decoders replace what they cannot read
	if enc == unicode.UTF8 || enc == encoding.Replacement || isUTF16(enc) {
		return text, nil
	}
	return text, enc
}

// sniff returns a body's encoding and the length of its byte order mark.
func sniff(raw, contentType string, validUTF8 bool) (enc encoding.Encoding, bom int) {
	switch {
	case strings.HasPrefix(raw, "\xEF\xBB\xBF"):
		return unicode.UTF8, 3
	case strings.HasPrefix(raw, "\xFF\xFE"):
		return byLabel("utf-16le"), 2
	case strings.HasPrefix(raw, "\xFE\xFF"):
		return byLabel("utf-16be"), 2
	}
	kind := media.Essence(contentType)
	if strings.Contains(kind, "json") && (validUTF8 || isMostlyUTF8(raw, 1)) && !isUTF16(byLabel(valueOf("charset", contentType))) {
		return unicode.UTF8, 0 // JSON has no charset parameter, and browsers heed none
	}
	if enc = byLabel(valueOf("charset", contentType)); enc != nil {
		return enc, 0
	}
	isPage, isXML := media.OfType(contentType) == media.Page, strings.HasSuffix(kind, "xml")
	if isXML {
		enc = XMLEncoding(raw)
	}
	if enc == nil && isPage {
		enc = metaEncoding(raw, validUTF8)
	}
	if enc == nil && isPage {
		enc = XMLEncoding(raw)
	}
	switch {
	case enc != nil:
		return enc, 0
	case validUTF8, isMostlyUTF8(raw, 4):
		return unicode.UTF8, 0
	}
	return charmap.Windows1252, 0
}

// isMostlyUTF8 reports whether a text has so many characters of several bytes
// for each bad byte. Text in a legacy encoding has few such characters.
func isMostlyUTF8(raw string, ratio int) bool {
	var good, bad int
	for i, r := range raw {
		switch {
		case r == utf8.RuneError && !strings.HasPrefix(raw[i:], "\uFFFD"):
			bad++
		case r >= utf8.RuneSelf:
			good++
		}
	}
	return good > 0 && good >= ratio*bad
}

// metaEncoding returns what the first usable meta element declares. The search
// goes on into the body only if the page cannot be UTF-8.
func metaEncoding(raw string, validUTF8 bool) (enc encoding.Encoding) {
	const prescan = 1024 // what browsers search, whatever it holds
	until := func(stop atom.Atom) func(*tag) bool {
		return func(t *tag) bool {
			if t.name == atom.Meta {
				if label, ok := t.lookup("charset"); ok {
					enc = declared(label)
				} else if strings.EqualFold(t.attr("http-equiv"), "content-type") {
					enc = declared(valueOf("charset", t.attr("content")))
				}
			}
			return enc == nil && t.name != stop
		}
	}
	start := raw[:min(len(raw), prescan)]
	if validUTF8 {
		scan(start, until(0))
		if enc == nil && start != raw {
			scan(raw, until(atom.Body))
		}
		return enc
	}
	scan(raw, until(0))
	if enc == nil {
		// The standard's prescan also sees a meta element that a script writes.
		scan(strings.NewReplacer("<script", "<p", "<style", "<p").Replace(start), until(0))
	}
	return enc
}

// XMLEncoding returns what the XML declaration at the start of a document names, or nil.
func XMLEncoding(raw string) encoding.Encoding {
	rest, ok := strings.CutPrefix(strings.TrimLeft(raw, space), "<?xml")
	if !ok {
		return nil
	}
	declaration, _, _ := strings.Cut(rest, ">")
	return declared(valueOf("encoding", declaration))
}

// declared returns the encoding for a label that was found in the body itself.
func declared(label string) encoding.Encoding {
	switch enc := byLabel(label); {
	case isUTF16(enc): // the label could not have been read if that were true
		return unicode.UTF8
	case enc == charmap.XUserDefined:
		return charmap.Windows1252
	default:
		return enc
	}
}

// byLabel returns nil for what is not in the WHATWG table of labels.
func byLabel(label string) encoding.Encoding {
	enc, _ := htmlindex.Get(label)
	return enc
}

func isUTF16(enc encoding.Encoding) bool {
	return enc == unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM) || enc == unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
}

// valueOf finds name=value in s, by HTML's rule for a meta element's content.
// Unlike package mime, it reads the malformed headers that servers send.
func valueOf(name, s string) string {
	for s = strings.ToLower(s); ; {
		var ok bool
		if _, s, ok = strings.Cut(s, name); !ok {
			return ""
		}
		if s, ok = strings.CutPrefix(strings.TrimLeft(s, space), "="); ok {
			break
		}
	}
	if s = strings.TrimLeft(s, space); s != "" && (s[0] == '"' || s[0] == '\'') {
		if value, _, closed := strings.Cut(s[1:], s[:1]); closed {
			return value
		}
		return ""
	}
	if end := strings.IndexAny(s, space+";,"); end >= 0 {
		return s[:end]
	}
	return s
}
