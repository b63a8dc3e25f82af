package persistence

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/trawl/trawl/persistence/internal/encode"
	"github.com/trawl/trawl/persistence/internal/stage"
)

// publish puts a staged file at path if it is good, and else under the partial
// name. It returns the folder to sync, and the name used, if any.
func publish(staged, path string, good bool) (folder, name string, err error) {
	if good {
		if folder, err = stage.Publish(staged, path, path); err == nil {
			_ = os.Remove(partialName(path)) // the output is in place whether or not this works
			return folder, path, nil
		}
		// Spare the crawl: a spreadsheet may just have the old file open.
	}
	name = partialName(path)
	folder, partialErr := stage.Publish(staged, name, path)
	switch {
	case partialErr != nil:
		return "", "", cmp.Or(err, partialErr)
	case err != nil:
		err = fmt.Errorf("%w; the items are in %s", err, name)
	}
	return folder, name, err
}

func publishOne(staged, path string, good bool) (written []string, err error) {
	folder, name, err := publish(staged, path, good)
	if name == "" {
		return nil, err
	}
	stage.SyncDir(folder)
	return []string{name}, err
}

// cutExt splits a path before its extension, a compressor's included.
func cutExt(path string) (stem, ext string) {
	inner, _ := encode.Packing(path)
	stem = strings.TrimSuffix(inner, filepath.Ext(inner))
	return stem, path[len(stem):]
}

// partialName returns NAME.partial.EXT.
func partialName(path string) string {
	stem, ext := cutExt(path)
	return stem + ".partial" + ext
}
