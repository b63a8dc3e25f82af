// Package media tells pages from data and from other files, by Content-Type or
// by the extension in a URL.
package media

import (
	"path"
	"path/filepath"
	"strings"
)

// A Class says how much like a page something is. The values match those of
// components.Content.
type Class uint8

// The classes.
const (
	Other Class = iota
	Text
	Page
)

// Essence returns a Content-Type without its parameters, in lower case.
func Essence(contentType string) string {
	if end := strings.IndexAny(contentType, ";,"); end >= 0 {
		contentType = contentType[:end]
	}
	return strings.ToLower(strings.TrimSpace(contentType))
}

// TypeOfFile returns the Content-Type of a saved page or data file by its name, or "".
// It names no charset, so the file's own declaration counts.
func TypeOfFile(name string) string { return fileTypes[strings.ToLower(filepath.Ext(name))] }

// fileTypes does without package mime, whose answers depend on the machine.
var fileTypes = map[string]string{
	".html": "text/html", ".htm": "text/html", ".xhtml": "application/xhtml+xml", ".json": "application/json",
	".xml": "application/xml", ".rss": "application/rss+xml", ".atom": "application/atom+xml", ".csv": "text/csv",
	".txt": "text/plain", ".js": "text/javascript", ".css": "text/css", ".pdf": "application/pdf",
}

// OfType classifies a Content-Type header. What states no usable type may be
// a page, as it may for a browser.
func OfType(contentType string) Class {
	t := Essence(contentType)
	kind, sub, ok := strings.Cut(t, "/")
	switch {
	case !ok, t == "text/html", t == "application/xhtml+xml", sub == "unknown", sub == "*":
		return Page
	case kind == "image", t == "text/css", t == "text/event-stream":
		return Other
	case kind == "text", sub == "xml", sub == "csv", strings.HasSuffix(sub, "+xml"), strings.Contains(sub, "json"),
		strings.HasSuffix(sub, "javascript"): // which JSONP is
		return Text
	}
	return Other
}

// OfPath classifies a URL's path by its extension. A segment with a colon, as
// in a wiki's File:Map.png, names a page about a file.
func OfPath(urlPath string) Class {
	name := urlPath[strings.LastIndexByte(urlPath, '/')+1:]
	if files[strings.ToLower(path.Ext(name))] && !strings.Contains(name, ":") {
		return Other
	}
	return Page
}

// files holds the extensions that are not worth a request. Those that often
// end a page's name too (Node.js, example.ai) are left to the Content-Type.
var files = func() map[string]bool {
	set := map[string]bool{}
	for ext := range strings.FieldsSeq(`
		apng avif bmp eps gif heic ico jfif jpeg jpg png psd svg svgz tif tiff webp
		aac aiff flac m4a mid midi mp3 oga ogg opus wav wma
		3gp avi flv m4v mkv mov mp4 mpeg mpg ogv swf webm wmv
		7z apk bz2 deb dmg exe gz iso jar msi rar rpm tar tgz whl xz zip zst
		docx epub mobi odp ods odt pdf ppt pptx rtf xls xlsx
		css eot otf ttf woff woff2`) {
		set["."+ext] = true
	}
	return set
}()
