package persistence

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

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
		// Keep the items under the partial name: a spreadsheet may just have the old file open.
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

// SplitExt cuts a path into three parts, as an output reads it: "out/a.csv.gz"
// is "out/a", ".csv" and ".gz". The compression is .gz, .zst or .zip, in any
// letter case, or else empty.
func SplitExt(path string) (stem, ext, compression string) {
	switch last := filepath.Ext(path); strings.ToLower(last) {
	case ".gz", ".zst", ".zip":
		path, compression = strings.TrimSuffix(path, last), last
	}
	ext = filepath.Ext(path)
	return strings.TrimSuffix(path, ext), ext, compression
}

// partialName returns NAME.partial.EXT.
func partialName(path string) string {
	stem, ext, compression := SplitExt(path)
	return stem + ".partial" + ext + compression
}
