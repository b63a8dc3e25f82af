package local

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/components/sender"
	"github.com/trawl/trawl/internal/web/media"
)

// Options are the settings of [Sender].
type Options struct {
	MaxBody int64  // the most bytes in a file: 32 MiB, or any if negative
	Charset string // overrides the one that the files declare
}

// Sender returns a sender that reads files for the addresses on [Host], and
// leaves all others to inner. A page is untrusted wherever it is kept, so links
// reach only the files in paths, what is below the folders in paths, and the web
// pages beside or below those files; and only from a seed that is a file too.
func Sender(inner components.HTTPSender, paths []string, opts *Options) components.HTTPSender {
	opts = cmp.Or(opts, &Options{})
	allowed := sync.OnceValue(func() access { return accessTo(paths) })
	return sender.Wrap(inner, func(ctx context.Context, req *components.Request, next components.HTTPSender) (*components.Response, error) {
		u, err := url.Parse(req.URL)
		if err != nil || u.Hostname() != Host {
			return next.Send(ctx, req)
		}
		resp := &components.Response{Request: req, URL: req.URL, StatusCode: http.StatusNotFound, Header: http.Header{}}
		if path, ok := allowed().find(u.Path); ok && staysLocal(req) {
			err = opts.read(ctx, path, resp)
		}
		return resp, err
	})
}

// staysLocal reports whether no page on the web had a say in req.
func staysLocal(req *components.Request) bool {
	return !slices.ContainsFunc([]string{req.Seed, req.Referer, req.RedirectedFrom}, func(url string) bool {
		return url != "" && !strings.HasPrefix(url, "http://"+Host+"/")
	})
}

// An access is the files that may be read, by their absolute paths.
type access struct {
	named   map[string]bool // files and folders
	besides map[string]bool // the folders of the named files
}

func accessTo(paths []string) access {
	a := access{named: map[string]bool{}, besides: map[string]bool{}}
	for _, path := range paths {
		abs, err := filepath.Abs(path)
		if err != nil {
			continue // its seed has failed
		}
		a.named[abs] = true
		if info, err := os.Stat(abs); err == nil && !info.IsDir() {
			a.besides[filepath.Dir(abs)] = true
		}
	}
	return a
}

// find returns the file for a URL's path, if there is one that may be read.
func (a access) find(urlPath string) (path string, ok bool) {
	path = filepath.Clean(filepath.FromSlash(urlPath))
	if len(urlPath) > 1 && filepath.VolumeName(urlPath[1:]) != "" {
		path = path[1:]
	}
	info, err := os.Stat(path)
	if err == nil && info.IsDir() {
		path = filepath.Join(path, "index.html")
		info, err = os.Stat(path)
	}
	if err != nil || !info.Mode().IsRegular() {
		return "", false
	}
	for at := path; !a.named[at] && (!a.besides[at] || !IsPage(path)); at = filepath.Dir(at) {
		if at == filepath.Dir(at) || filepath.Base(at)[0] == '.' {
			return "", false
		}
	}
	return path, true
}

func (o *Options) read(ctx context.Context, path string, resp *components.Response) error {
	file, err := os.Open(path)
	if err != nil {
		return crawl.Fail("unreadable file", err)
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return crawl.Fail("unreadable file", err)
	}
	if limit := cmp.Or(o.MaxBody, 32<<20); limit >= 0 && info.Size() > limit {
		return &crawl.Refusal{Reason: "size limit", Err: fmt.Errorf("larger than the limit of %d bytes; raise local.Options.MaxBody to allow it", limit)}
	}
	if resp.Body, err = crawl.ReadBody(ctx, file, info.Size()); err != nil {
		return crawl.Fail("unreadable file", err)
	}
	contentType := media.TypeOfFile(path)
	if contentType == "" {
		contentType = media.Essence(http.DetectContentType(resp.Body))
	}
	if o.Charset != "" && components.TextContent.Admits(contentType) {
		contentType += "; charset=" + o.Charset
	}
	resp.StatusCode = http.StatusOK
	resp.Header.Set("Content-Type", contentType)
	return nil
}
