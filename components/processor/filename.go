package processor

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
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
	stem, ext string
	media     bool // the URL names something that cannot be a web page
}

func nameOf(u weburl.URL) fileName {
	base := path.Base(u.Path())
	if decoded, err := url.PathUnescape(base); err == nil {
		base = decoded
	}
	ext := strings.ToLower(path.Ext(base))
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
	sum := sha256.Sum256([]byte(u.Canonical(nil)))
	stem := fmt.Sprintf("%s-%x", naming.Segment(fmt.Sprintf("%.40s", base)), sum[:8])
	return fileName{stem, ext, media.OfPath(u.Path()) == media.Other}
}

// find returns the path of the file if it is in dir.
func (n fileName) find(dir string) string {
	stem := filepath.Join(dir, n.stem)
	exists := func(ext string) bool {
		_, err := os.Stat(stem + ext)
		return err == nil
	}
	if exists(n.ext) {
		return stem + n.ext
	}
	if n.ext == "" {
		for _, ext := range extensions {
			if exists(ext) {
				return stem + ext
			}
		}
	}
	return ""
}

// complete returns the whole name for a body. It refuses a login or error page
// that was sent in place of a picture or a document, which would otherwise pass
// for that file in every later run.
func (n fileName) complete(contentType string, body io.ReaderAt) (string, error) {
	kind, _, _ := strings.Cut(contentType, ";")
	kind = strings.ToLower(strings.TrimSpace(kind))
	if n.media && kind == "text/html" {
		head := make([]byte, 512)
		size, _ := body.ReadAt(head, 0)
		if strings.HasPrefix(http.DetectContentType(head[:size]), "text/html") {
			return "", errors.New("the server sent a web page in place of the file")
		}
	}
	if n.ext == "" {
		return n.stem + extensions[kind], nil
	}
	return n.stem + n.ext, nil
}
