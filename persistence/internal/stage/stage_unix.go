//go:build unix && !aix && !solaris

package stage

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// hold marks a lock file as in use until it is closed or the process dies.
func hold(lock *os.File) { _ = syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) }

func abandoned(lock string) bool {
	f, err := os.OpenFile(lock, os.O_RDWR, 0)
	if err != nil {
		return errors.Is(err, fs.ErrNotExist)
	}
	defer f.Close()
	return !errors.Is(syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK)
}

// keepOwner gives path the owner and group of the file that it replaces, if
// this user may.
func keepOwner(path string, old fs.FileInfo) {
	if st, ok := old.Sys().(*syscall.Stat_t); ok {
		_ = os.Chown(path, -1, int(st.Gid))
		_ = os.Chown(path, int(st.Uid), -1)
	}
}
