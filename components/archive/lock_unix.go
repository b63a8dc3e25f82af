//go:build unix && !aix && !solaris

package archive

import (
	"errors"
	"os"
	"syscall"
)

// isHeld reports whether another writer has the file. If not, it is ours until
// it is closed or the process dies.
func isHeld(file *os.File) bool {
	return errors.Is(syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK)
}
