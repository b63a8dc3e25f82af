package codec

import "strings"

// Extends reports whether items logged under the shape old can be read as
// those of shape: the two are the same, but for the order of fields and for
// new ones that may be empty, which are pointers, slices, maps and strings.
func Extends(shape, old string) bool {
	prefix, fields, isStruct := cutFields(shape)
	oldPrefix, oldFields, _ := cutFields(old)
	if !isStruct || prefix != oldPrefix {
		return shape == old
	}
	for name, was := range oldFields {
		if is, kept := fields[name]; !kept || !Extends(is, was) {
			return false
		}
		delete(fields, name)
	}
	for _, added := range fields {
		if added != "string" && !strings.HasPrefix(added, "ptr ") && !strings.HasPrefix(added, "slice ") && !strings.HasPrefix(added, "map[") {
			return false
		}
	}
	return true
}

// cutFields splits a shape such as "slice {a int; b string}" into what comes
// before its struct, and the shape of each field.
func cutFields(shape string) (prefix string, fields map[string]string, isStruct bool) {
	prefix, rest, isStruct := strings.Cut(shape, "{")
	fields = map[string]string{}
	depth, start := 0, 0
	for i, r := range rest {
		switch {
		case r == '{':
			depth++
		case r == '}' && depth > 0:
			depth--
		case r == '}' || r == ';' && depth == 0:
			if name, of, ok := strings.Cut(strings.TrimSpace(rest[start:i]), " "); ok {
				fields[name] = of
			}
			start = i + 1
		}
	}
	return prefix, fields, isStruct
}
