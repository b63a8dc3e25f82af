// Package urltemplate puts values into the {name} placeholders of a URL.
package urltemplate

import (
	"fmt"
	"net/url"
	"strings"
)

// A Part is literal text or, if that is empty, a placeholder.
type Part struct{ Text, Name string }

// Split returns a template's parts. Braces that hold no name, as in JSON, are text.
func Split(template string) (parts []Part) {
	for template != "" {
		inner, rest, closed := strings.Cut(template[1:], "}")
		if template[0] == '{' && closed && isName(inner) {
			parts, template = append(parts, Part{Name: inner}), rest
			continue
		}
		end := 1 + strings.IndexByte(template[1:]+"{", '{')
		parts, template = append(parts, Part{Text: template[:end]}), template[end:]
	}
	return parts
}

func isName(s string) bool {
	return s != "" && !strings.ContainsAny(s, `{}[]"',:% `)
}

// Escape writes a value for the place that comes after before, so that it
// cannot reach into another part of the URL. A value with nothing before it is
// a URL itself. keep is "/" or "=" if the value has one that parts the URL.
func Escape(value, keep, before string) (string, error) {
	if before == "" {
		return value, nil
	}
	if _, rest, ok := strings.Cut(before, "//"); ok && !strings.Contains(before[:len(before)-len(rest)-2], "/") {
		before = rest
	}
	var escaped string
	switch {
	case strings.ContainsAny(before, "?#"):
		escaped = strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
	case strings.Contains(before, "/"):
		if value == "." || value == ".." {
			return value, fmt.Errorf("%q cannot be a value in a path", value)
		}
		escaped = url.PathEscape(value)
		if keep == "/" {
			escaped = strings.ReplaceAll(escaped, "%2F", "/")
		}
	case strings.ContainsAny(value, `/\?#@`):
		return url.PathEscape(value), fmt.Errorf("%.200q cannot be part of a host name", value)
	default:
		return value, nil
	}
	if keep == "=" {
		escaped = strings.Replace(escaped, "%3D", "=", 1)
	}
	return escaped, nil
}
