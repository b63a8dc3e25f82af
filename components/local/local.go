// Package local lets a crawl read saved pages: files and folders on this
// machine. Each file has an address on [Host], so that links between the files
// work as they do on a site.
package local

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/web/media"
)

// Host is the host in the files' addresses: /home/me/a.html is
// http://files.invalid/home/me/a.html. No real site can have that name.
const Host = "files.invalid"

// IsPage reports whether a file's name is that of a web page.
func IsPage(name string) bool { return strings.Contains(media.TypeOfFile(name), "html") }

// URL returns the address of a file.
func URL(path string) (string, error) {
	abs, err := filepath.Abs(path)
	u := url.URL{Scheme: "http", Host: Host, Path: "/" + strings.TrimPrefix(filepath.ToSlash(abs), "/")}
	return u.String(), err
}

// Seeds yields each file, and the web pages in and below each folder in the
// order of their names. It leaves out hidden folders, and the NAME_files in
// which a browser saves a page's parts. The sender must come from [Sender].
func Seeds(paths ...string) components.Seeds {
	return func(ctx context.Context) iter.Seq2[*components.Request, error] {
		return func(yield func(*components.Request, error) bool) {
			for _, path := range paths {
				for file, err := range pagesIn(path) {
					req := &components.Request{}
					if err = cmp.Or(ctx.Err(), err); err == nil {
						req.URL, err = URL(file)
					}
					if err != nil {
						yield(nil, err)
						return
					}
					if !yield(req, nil) {
						return
					}
				}
			}
		}
	}
}

func pagesIn(top string) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		if info, err := os.Stat(top); err != nil || !info.IsDir() {
			yield(top, err)
			return
		}
		found := false
		err := fs.WalkDir(os.DirFS(top), ".", func(name string, entry fs.DirEntry, err error) error {
			path := filepath.Join(top, name)
			switch {
			case err != nil || name == ".":
				return err
			case entry.IsDir() && (entry.Name()[0] == '.' || holdsParts(path)):
				return fs.SkipDir
			case entry.IsDir() || entry.Name()[0] == '.' || !IsPage(name):
				return nil
			}
			found = true
			if !yield(path, nil) {
				return fs.SkipAll
			}
			return nil
		})
		if err == nil && !found {
			err = errors.New("the folder holds no .html files; name other files one by one")
		}
		if err != nil {
			yield("", fmt.Errorf("%s: %w", top, err))
		}
	}
}

func holdsParts(folder string) bool {
	page, ok := strings.CutSuffix(folder, "_files")
	return ok && slices.ContainsFunc([]string{".html", ".htm"}, func(ext string) bool {
		_, err := os.Stat(page + ext)
		return err == nil
	})
}
