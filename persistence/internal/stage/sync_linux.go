package stage

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// syncFileSystem makes durable all that is on the file system of path.
func syncFileSystem(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(unix.Syncfs(int(f.Fd())), f.Close())
}
