//go:build !linux

package stage

import "errors"

func syncFileSystem(string) error { return errors.ErrUnsupported }
