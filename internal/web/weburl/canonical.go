package weburl

import (
	"slices"
	"strconv"
	"strings"
)

// Canonical returns the key by which two spellings of a URL are known to be one.
// It is never sent. It has no userinfo, no empty query and one spelling of each
// percent-escape; its parameters are sorted by name, and those of one name keep
// their order. Parameters named in ignoreParams, in any letter case, are left
// out of the query and of the path (";jsessionid=1").
//
// It allocates nothing when the key is the URL itself.
func (u URL) Canonical(ignoreParams []string) string {
	u = u.WithoutUserinfo()
	path := dropPathParams(NormalEscapes(u.Path()), ignoreParams)
	query := sortQuery(NormalEscapes(u.Query()), ignoreParams)
	switch {
	case query == "" && path == u.Path():
		return u.s[:u.query]
	case query == "":
		return u.s[:u.path] + path
	case query == u.Query() && path == u.Path():
		return u.s
	}
	return u.s[:u.path] + path + "?" + query
}

func dropPathParams(path string, ignore []string) string {
	if len(ignore) == 0 || !strings.Contains(path, ";") {
		return path
	}
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		parts := strings.Split(segment, ";")
		kept := slices.DeleteFunc(parts[1:], func(param string) bool { return named(param, ignore) })
		segments[i] = strings.Join(parts[:1+len(kept)], ";")
	}
	return strings.Join(segments, "/")
}

func sortQuery(query string, ignore []string) string {
	params, dropped := make([]string, 0, 16), false
	for param := range strings.SplitSeq(query, "&") {
		if param == "" || named(param, ignore) {
			dropped = true
		} else {
			params = append(params, param)
		}
	}
	byName := func(a, b string) int { return strings.Compare(nameOf(a), nameOf(b)) }
	if !dropped && slices.IsSortedFunc(params, byName) {
		return query
	}
	slices.SortStableFunc(params, byName)
	return strings.Join(params, "&")
}

func nameOf(param string) string {
	name, _, _ := strings.Cut(param, "=")
	return name
}

func named(param string, names []string) bool {
	if len(names) == 0 {
		return false
	}
	name := unescape(nameOf(param))
	return slices.ContainsFunc(names, func(n string) bool { return strings.EqualFold(n, name) })
}

// NormalEscapes gives a path or a query the one spelling of RFC 3986, section
// 6.2.2: escapes are in upper case, unreserved characters are not escaped, and
// what no URI may hold (a space, "|", a stray "%", non-ASCII) is.
func NormalEscapes(s string) string {
	var out []byte
	done := 0 // s[:done] is in out
	for i := 0; i < len(s); i++ {
		c := s[i]
		if classes[c]&inPath != 0 && c != '|' || c == '.' || c == '?' {
			continue
		}
		end := i + 1
		if decoded, ok := escapeAt(s, i); ok {
			c, end = decoded, i+3
		}
		normal := append(make([]byte, 0, 3), c)
		if classes[c]&unreserved == 0 {
			normal = appendEscape(normal[:0], c)
		}
		if string(normal) != s[i:end] {
			out, done = append(append(out, s[done:i]...), normal...), end
		}
		i = end - 1
	}
	if done == 0 {
		return s
	}
	return string(out) + s[done:]
}

// unescape decodes percent-escapes, and leaves a stray "%" as it is.
func unescape(s string) string {
	if !strings.Contains(s, "%") {
		return s
	}
	out := make([]byte, 0, len(s))
	for i := 0; i < len(s); i++ {
		c := s[i]
		if decoded, ok := escapeAt(s, i); ok {
			c, i = decoded, i+2
		}
		out = append(out, c)
	}
	return string(out)
}

func escapeAt(s string, i int) (byte, bool) {
	if s[i] != '%' || i+3 > len(s) {
		return 0, false
	}
	c, err := strconv.ParseUint(s[i+1:i+3], 16, 8)
	return byte(c), err == nil
}

func appendEscape(b []byte, c byte) []byte {
	const hex = "0123456789ABCDEF"
	return append(b, '%', hex[c>>4], hex[c&15])
}
