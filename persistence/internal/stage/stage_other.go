//go:build !unix || aix || solaris

package stage

import (
	"errors"
	"io/fs"
	"os"
)

// hold has nothing to do: Windows will not remove a file that is open.
func hold(*os.File) {}

func abandoned(lock string) bool {
	err := os.Remove(lock)
	return err == nil || errors.Is(err, fs.ErrNotExist)
}

func keepOwner(string, fs.FileInfo) {}
