package encode

import (
	"path/filepath"
	"strings"
)

// Packing cuts a compressor's extension from name, and returns it in lower
// case: ".gz", ".zst", ".zip" or "".
func Packing(name string) (inner, packing string) {
	ext := filepath.Ext(name)
	switch packing = strings.ToLower(ext); packing {
	case ".gz", ".zst", ".zip":
		return strings.TrimSuffix(name, ext), packing
	}
	return name, ""
}
