package processor

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/trawl/trawl/internal/naming"
	"github.com/trawl/trawl/internal/web/media"
	"github.com/trawl/trawl/internal/web/weburl"
)

// extensions are for URLs that have no telling one. The table is our own, since
// the system's would give other names on other machines.
var extensions = map[string]string{
	"image/jpeg": ".jpg", "image/png": ".png", "image/gif": ".gif", "image/webp": ".webp", "image/avif": ".avif",
	"image/svg+xml": ".svg", "video/mp4": ".mp4", "audio/mpeg": ".mp3", "application/pdf": ".pdf",
	"application/zip": ".zip", "application/json": ".json", "application/xml": ".xml", "text/xml": ".xml",
	"text/csv": ".csv", "text/plain": ".txt", "text/html": ".html",
	"application/vnd.openxmlformats-officedocument.spreadsheetml.sheet":       ".xlsx",
	"application/vnd.openxmlformats-officedocument.wordprocessingml.document": ".docx",
}

// scripts are the extensions of programs that serve files.
var scripts = []string{".php", ".asp", ".aspx", ".ashx", ".axd", ".jsp", ".cgi", ".cfm", ".do", ".action"}

// A fileName is what a URL says of its file's name, as in mug-3f9a1c0b7d2e4a65.jpg.
// The hash is of the whole URL. With no ext, the response decides.
type fileName struct {
	stem, hash, ext string // the stem ends in the hash
	media           bool   // the URL names something that cannot be a web page
}

func nameOf(u weburl.URL) fileName {
	base := path.Base(u.Path())
	if decoded, err := url.PathUnescape(base); err == nil {
		base = decoded
	}
	base, ext := splitName(base)
	sum := sha256.Sum256([]byte(u.Canonical(nil)))
	hash := fmt.Sprintf("-%x", sum[:8])
	return fileName{base + hash, hash, ext, media.OfPath(u.Path()) == media.Other}
}

// splitName returns a safe base for a name, and its extension if that tells its type.
func splitName(base string) (_, ext string) {
	ext = strings.ToLower(path.Ext(base))
	if len(ext) < 2 || len(ext) > 8 || strings.Trim(ext[1:], "0123456789") == "" ||
		strings.Trim(ext[1:], "abcdefghijklmnopqrstuvwxyz0123456789") != "" {
		ext = ""
	} else {
		base = base[:len(base)-len(path.Ext(base))]
	}
	if stem, ok := strings.CutSuffix(base, ".tar"); ok && ext != "" {
		base, ext = stem, ".tar"+ext
	}
	if slices.Contains(scripts, ext) {
		ext = ""
	}
	if strings.Trim(base, "/.") == "" {
		base = "file"
	}
	return naming.Segment(fmt.Sprintf("%.40s", base)), ext
}

// complete returns the whole name for a body. It refuses a login or error page
// that was sent in place of a picture or a document, which would otherwise pass
// for that file in every later run.
func (n fileName) complete(header http.Header, body io.ReaderAt) (string, error) {
	kind := media.Essence(header.Get("Content-Type"))
	if n.media && kind == "text/html" {
		head := make([]byte, 512)
		size, _ := body.ReadAt(head, 0)
		if strings.HasPrefix(http.DetectContentType(head[:size]), "text/html") {
			return "", errors.New("the server sent a web page in place of the file")
		}
	}
	if n.ext != "" {
		return n.stem + n.ext, nil
	}
	if _, params, err := mime.ParseMediaType(header.Get("Content-Disposition")); err == nil && params["filename"] != "" {
		base, ext := splitName(path.Base(strings.ReplaceAll(params["filename"], `\`, "/")))
		return base + n.hash + cmp.Or(ext, extensions[kind]), nil
	}
	return n.stem + extensions[kind], nil
}
