// Package stage makes files in a hidden folder, and then puts each in place whole,
// in one step.
package stage

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"
)

// A Dir is a private folder for one output's unfinished files.
type Dir struct {
	path string
	lock *os.File
}

// New makes a Dir within parent for the output called name. It removes those
// that dead processes left there for the same name.
func New(parent, name string) (*Dir, error) {
	sum := sha256.Sum256([]byte(name))
	prefix := fmt.Sprintf(".trawl-%x-", sum[:4])
	entries, _ := os.ReadDir(parent) // a folder may be writable and not readable
	for _, e := range entries {
		if old := filepath.Join(parent, e.Name()); e.IsDir() && strings.HasPrefix(e.Name(), prefix) && abandoned(filepath.Join(old, "lock")) {
			_ = os.RemoveAll(old)
		}
	}
	path, err := os.MkdirTemp(parent, prefix+"*.tmp")
	if err != nil {
		return nil, err
	}
	d := &Dir{path: path}
	if d.lock, err = os.Create(d.Path("lock")); err != nil {
		return nil, errors.Join(err, os.Remove(path))
	}
	hold(d.lock)
	return d, nil
}

// Path returns the path of a file within d.
func (d *Dir) Path(name string) string { return filepath.Join(d.path, name) }

// Remove removes d and all that is still in it.
func (d *Dir) Remove() error {
	return errors.Join(d.lock.Close(), os.RemoveAll(d.path))
}

// Check reports why no file can be written at path.
func Check(path string) error {
	if path == "" {
		return errors.New("the path is empty")
	}
	target, device := Resolve(path)
	if device {
		return nil
	}
	info, err := os.Stat(target)
	if err == nil && info.IsDir() || os.IsPathSeparator(path[len(path)-1]) {
		return errors.New("it is a folder; name a file")
	}
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if _, err := os.Stat(filepath.Dir(target)); err != nil {
		return fmt.Errorf("the folder %s does not exist; make it first", filepath.Dir(target))
	}
	return nil
}

// Resolve follows symbolic links, even to a file that does not exist yet. It
// also reports whether path is a device, a pipe or an open descriptor, which
// must be written to and never replaced.
func Resolve(path string) (target string, device bool) {
	for range 40 {
		if strings.HasPrefix(path, "/dev/std") || strings.HasPrefix(path, "/dev/fd/") || strings.HasPrefix(path, "/proc/self/fd/") {
			return path, true
		}
		info, err := os.Lstat(path)
		if err != nil || info.Mode()&fs.ModeSymlink == 0 {
			return path, err == nil && !info.Mode().IsRegular() && !info.IsDir()
		}
		link, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(link) {
			dir, _ := filepath.EvalSymlinks(filepath.Dir(path))
			link = filepath.Join(dir, link)
		}
		path = link
	}
	return path, false
}

// Publish moves a finished, synced file to path, through a symbolic link if
// one is there. It gives it the permissions of the file at like, if any. The
// move is durable after a [SyncDir] of the folder that it returns.
func Publish(staged, path, like string) (folder string, err error) {
	target, device := Resolve(path)
	if device {
		return "", fmt.Errorf("%s is not a regular file", path)
	}
	folder = filepath.Dir(target)
	if err = replace(staged, target, like); err == nil {
		return folder, nil
	}
	// A link or a mount may lead to another file system.
	d, dirErr := New(folder, filepath.Base(target))
	if dirErr != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, d.Remove()) }()
	if err := copyFile(staged, d.Path("copy")); err != nil {
		return "", err
	}
	return folder, replace(d.Path("copy"), target, like)
}

func replace(staged, target, like string) error {
	if info, err := os.Stat(like); err == nil && info.Mode().IsRegular() {
		keepOwner(staged, info)
		_ = os.Chmod(staged, info.Mode().Perm()) // some file systems have no modes
	}
	return os.Rename(staged, target)
}

func copyFile(from, to string) error {
	src, err := os.Open(from)
	if err != nil {
		return err
	}
	defer src.Close()
	dst, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(dst, src)
	return errors.Join(err, dst.Sync(), dst.Close())
}

// SyncTree makes a folder durable, with the given number of files below it.
func SyncTree(root string, files int) error {
	// Syncing the whole file system waits for other programs' data too.
	if files > 1000 && syncFileSystem(root) == nil {
		return nil
	}
	var syncs errgroup.Group
	syncs.SetLimit(32) // a file system joins syncs that wait together
	err := filepath.WalkDir(root, func(path string, d fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		syncs.Go(func() error {
			if d.IsDir() {
				SyncDir(path)
				return nil
			}
			f, err := os.OpenFile(path, os.O_WRONLY, 0)
			if err != nil {
				return err
			}
			return errors.Join(f.Sync(), f.Close())
		})
		return nil
	})
	return errors.Join(err, syncs.Wait())
}

// SyncDir makes a folder's entries durable, where the system can.
func SyncDir(path string) {
	if runtime.GOOS == "windows" {
		return
	}
	if f, err := os.Open(path); err == nil {
		_ = f.Sync() // several network file systems refuse
		_ = f.Close()
	}
}
