//go:build !unix || aix || solaris

package archive

import "os"

// isHeld cannot tell on this system.
func isHeld(*os.File) bool { return false }
