// Package disk writes files so that a failure leaves nothing half done behind.
package disk

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// Replace gives the file at path what write writes, but only once that is whole. It
// follows a link, and keeps the file's mode. A pipe or a device is written directly.
func Replace(path string, write func(io.Writer) error) error {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	draft, mode := path+"."+rand.Text()[:8]+".tmp", os.FileMode(0o666)
	old, err := os.Stat(path)
	exists := err == nil
	if exists && old.Mode().IsRegular() {
		mode = old.Mode().Perm()
	} else if exists {
		draft = path
	}
	f, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE, mode)
	if err != nil {
		return fmt.Errorf("write %s: %w", path, errors.Unwrap(err))
	}
	err = errors.Join(write(f), f.Close())
	if draft == path {
		return err
	}
	defer os.Remove(draft)
	if err != nil {
		return err
	}
	if exists {
		_ = os.Chmod(draft, mode) // the umask may have narrowed it; some file systems have no modes
	}
	return os.Rename(draft, path)
}

// ReplaceBytes is [Replace] for contents that are at hand.
func ReplaceBytes(path string, data []byte) error {
	return Replace(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}
