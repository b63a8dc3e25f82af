package parser

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/markup/readable"
	"github.com/trawl/trawl/internal/web/weburl"
)

// setting returns the form's action, method or enctype, which its button may override.
func (f *form) setting(name string) string {
	if f.button != nil && readable.HasAttr(f.button, "form"+name) {
		return readable.Attr(f.button, "form"+name)
	}
	return readable.Attr(f.element, name)
}

func (f *form) request(resp *components.Response, entries []entry) (*components.Request, error) {
	// An empty action is the page itself, whatever its base.
	req := resp.Follow(cmp.Or(weburl.Trim(f.setting("action")), resp.URL))
	action, err := weburl.Parse(req.URL)
	method := strings.ToUpper(f.setting("method"))
	if err != nil || method == "DIALOG" {
		return nil, errors.New("it is sent to no http or https address; if a script sends it, make that request yourself")
	}
	f.encode(resp, entries)
	if method != http.MethodPost {
		req.URL = action.WithoutQuery().String() + "?" + urlEncoded(entries)
		return req, nil
	}
	contentType, body := strings.ToLower(f.setting("enctype")), ""
	switch contentType {
	case "multipart/form-data":
		contentType, body = multipartBody(entries)
	case "text/plain":
		var b strings.Builder
		for _, e := range entries {
			b.WriteString(e.name + "=" + e.value + "\r\n")
		}
		body = b.String()
	default:
		contentType, body = "application/x-www-form-urlencoded", urlEncoded(entries)
	}
	req.Method, req.Body, req.Header = http.MethodPost, []byte(body), http.Header{"Content-Type": {contentType}}
	if page, err := weburl.Parse(resp.URL); err == nil {
		req.Header.Set("Origin", page.Origin()) // servers check it against forgery
	}
	return req, nil
}

// encode turns the entries into the bytes to send: CRLF line breaks, in the
// form's charset.
func (f *form) encode(resp *components.Response, entries []entry) {
	encode := f.acceptedCharset()
	for i, e := range entries {
		// This field tells the server the charset, so any will do.
		if strings.EqualFold(e.name, "_charset_") && e.value == "" {
			entries[i].value, encode = "UTF-8", asUTF8
		}
	}
	if encode == nil {
		encode = func(text string) string { return inPageCharset(resp, text) }
	}
	crlf := strings.NewReplacer("\r\n", "\r\n", "\r", "\r\n", "\n", "\r\n")
	for i, e := range entries {
		entries[i].name, entries[i].value = encode(crlf.Replace(e.name)), encode(crlf.Replace(e.value))
	}
}

func asUTF8(text string) string { return text }

// acceptedCharset returns the encoder for the form's accept-charset, if it has one.
func (f *form) acceptedCharset() func(string) string {
	labels := strings.Fields(strings.ReplaceAll(readable.Attr(f.element, "accept-charset"), ",", " "))
	if len(labels) == 0 {
		return nil
	}
	for _, label := range labels {
		enc, err := htmlindex.Get(label)
		if err != nil {
			continue
		}
		if name, _ := htmlindex.Name(enc); strings.HasPrefix(name, "utf-") || enc == encoding.Replacement {
			break
		}
		return func(text string) string {
			encoded, _ := encoding.HTMLEscapeUnsupported(enc.NewEncoder()).String(text) // it escapes what it cannot encode
			return encoded
		}
	}
	return asUTF8
}

// inPageCharset encodes text as the page encodes the query of a link, which is
// by the same rule.
func inPageCharset(resp *components.Response, text string) string {
	var query strings.Builder
	for _, r := range text {
		if r < utf8.RuneSelf {
			query.WriteString(url.QueryEscape(string(r)))
		} else {
			query.WriteRune(r)
		}
	}
	link, err := resp.Resolve("?" + query.String())
	_, escaped, _ := strings.Cut(link, "?")
	encoded, unescapeErr := url.QueryUnescape(escaped)
	if err != nil || unescapeErr != nil {
		return text
	}
	return encoded
}

// urlEncoded keeps the entries' order, which url.Values would not.
func urlEncoded(entries []entry) string {
	pairs := make([]string, len(entries))
	for i, e := range entries {
		pairs[i] = url.QueryEscape(e.name) + "=" + url.QueryEscape(e.value)
	}
	return strings.NewReplacer("%2A", "*", "~", "%7E").Replace(strings.Join(pairs, "&"))
}

// multipartBody takes its boundary from the content, so that the same
// submission is the same request.
func multipartBody(entries []entry) (contentType, body string) {
	sum := sha256.Sum256([]byte(urlEncoded(entries)))
	boundary := fmt.Sprintf("----FormBoundary%x", sum[:12])
	quote := strings.NewReplacer(`"`, "%22", "\r", "%0D", "\n", "%0A")
	var b strings.Builder
	for _, e := range entries {
		b.WriteString("--" + boundary + "\r\nContent-Disposition: form-data; name=\"" + quote.Replace(e.name) + `"`)
		if e.file {
			b.WriteString("; filename=\"\"\r\nContent-Type: application/octet-stream")
		}
		b.WriteString("\r\n\r\n" + e.value + "\r\n")
	}
	return "multipart/form-data; boundary=" + boundary, b.String() + "--" + boundary + "--\r\n"
}
