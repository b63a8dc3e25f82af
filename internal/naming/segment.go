package naming

import (
	"crypto/sha256"
	"fmt"
	"path"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxLen leaves room for a suffix or two within a file system's 255 bytes.
const maxLen = 160

// Segment returns s as one element of a path that is safe on any system: not
// empty, hidden, reserved or overlong, and free of separators and control
// characters. A plain name stays as it is, and distinct inputs stay distinct,
// though some file systems will not tell their letter case apart.
func Segment(s string) string {
	if s == "" {
		return "%empty"
	}
	var b strings.Builder
	for i := 0; i < len(s); {
		r, size := utf8.DecodeRuneInString(s[i:])
		first, last := i == 0, i+size == len(s)
		if r == utf8.RuneError || !unicode.IsGraphic(r) || strings.ContainsRune(`/\:*?"<>|%`, r) ||
			(first || last) && (r == '.' || r == ' ') || first && (r == '-' || reserved(s)) {
			for _, c := range []byte(s[i : i+size]) {
				fmt.Fprintf(&b, "%%%02X", c)
			}
		} else {
			b.WriteRune(r)
		}
		i += size
	}
	name := b.String()
	if len(name) <= maxLen {
		return name
	}
	ext := path.Ext(name)
	if len(ext) > 10 {
		ext = ""
	}
	// No escape begins "%~", so a shortened name is never another's.
	sum := sha256.Sum256([]byte(s))
	tail := fmt.Sprintf("%%~%x%s", sum[:12], ext)
	return strings.ToValidUTF8(name[:maxLen-len(tail)], "") + tail
}

// reserved reports whether Windows takes s for a device, whatever its extension.
func reserved(s string) bool {
	stem, _, _ := strings.Cut(s, ".")
	stem = strings.ToUpper(strings.TrimRight(stem, " "))
	switch stem {
	case "CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$":
		return true
	}
	return (strings.HasPrefix(stem, "COM") || strings.HasPrefix(stem, "LPT")) &&
		utf8.RuneCountInString(stem) == 4 && strings.ContainsAny(stem[3:], "0123456789¹²³")
}
