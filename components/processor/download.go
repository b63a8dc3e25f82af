package processor

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/trawl/trawl/components"
)

// DownloadOptions are the settings of [Download] and [DownloadField].
type DownloadOptions struct {
	// MaxSize is the most bytes in one file: 1 GiB if zero, any number if negative.
	MaxSize int64
}

// Download saves in dir the files whose addresses urls returns, and has set
// give the item their paths, in the same order. It works only in a crawl: files
// are fetched as pages are, though from any host, and a relative URL is
// resolved against the page.
//
// A file appears whole or not at all, under a name made from its URL. One that
// is already in dir is not fetched again. One that cannot be got is reported as
// a failure; its path is empty, as is that of an empty URL, and the item is
// kept. A file that cannot be written stops the crawl.
func Download[T any](dir string, urls func(T) []string, set func(item T, paths []string) T, opts *DownloadOptions) components.DataProcessor[T, T] {
	if urls == nil || set == nil {
		return misconfigured[T, T]{errors.New("processor.Download needs a function that gives an item's URLs, and one that takes the paths")}
	}
	d := &download[T]{folder: newFolder(dir, opts)}
	d.process = func(ctx context.Context, item T) (T, error) {
		paths, err := d.getAll(ctx, urls(item))
		if err != nil {
			return item, err
		}
		return set(item, paths), nil
	}
	return d
}

// DownloadField is [Download] for a record's field that holds a URL or a list
// of them. The path, or the list of paths, goes in a further field with "_path"
// after the name, and is null where there is no file.
func DownloadField(name, dir string, opts *DownloadOptions) components.DataProcessor[components.Record, components.Record] {
	if name == "" {
		return misconfigured[components.Record, components.Record]{errors.New("processor.DownloadField needs a field name")}
	}
	d := &download[components.Record]{folder: newFolder(dir, opts)}
	d.process = func(ctx context.Context, r components.Record) (components.Record, error) {
		i, err := fieldIndex(r, name)
		if err != nil {
			return r, fmt.Errorf("download: %w", err)
		}
		urls, isList, err := urlsIn(r[i])
		if err != nil {
			return r, err
		}
		paths, err := d.getAll(ctx, urls)
		if err != nil {
			return r, err
		}
		added := pathField(name+"_path", paths, isList)
		if _, err := fieldIndex(r, added.Name); err == nil {
			return r, fmt.Errorf("download: the item already has a field %q; give that one another name", added.Name)
		}
		return append(slices.Clip(r), added), nil
	}
	return d
}

// A download is checked, opened and closed as its folder is.
type download[T any] struct {
	*folder
	process func(context.Context, T) (T, error)
}

func (d *download[T]) Process(ctx context.Context, item T) (T, error) { return d.process(ctx, item) }

func urlsIn(f components.Field) (urls []string, isList bool, err error) {
	values, isList := f.Value.([]any)
	switch {
	case f.Value == nil && f.Kind == components.JSON:
		return nil, true, nil
	case !isList:
		values = []any{f.Value}
	}
	for _, value := range values {
		url, ok := value.(string)
		if !ok && value != nil {
			return nil, false, fmt.Errorf("download: field %s is not a URL or a list of URLs; give it the type url or []url", f.Name)
		}
		urls = append(urls, url)
	}
	return urls, isList, nil
}

func pathField(name string, paths []string, isList bool) components.Field {
	values := make([]any, len(paths))
	for i, path := range paths {
		if path != "" {
			values[i] = path
		}
	}
	if isList {
		return components.Field{Name: name, Value: values, Kind: components.JSON}
	}
	return components.Field{Name: name, Value: values[0], Kind: components.Text}
}
