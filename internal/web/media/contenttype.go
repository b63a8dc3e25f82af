package media

import "strings"

// LastType returns the Content-Type that counts when a response states several,
// in headers or between commas. As in the Fetch standard it is the last, which
// keeps an earlier charset of the same type if it has none.
func LastType(headers []string) string {
	var last, lastEssence, charset string
	for _, value := range splitOutsideQuotes(strings.Join(headers, ",")) {
		essence, params, _ := strings.Cut(strings.ToLower(value), ";")
		if essence = strings.TrimSpace(essence); !strings.Contains(essence, "/") || essence == "*/*" {
			continue
		}
		last = strings.TrimSpace(value)
		if at := strings.Index(params, "charset="); at >= 0 {
			charset, _, _ = strings.Cut(params[at:], ";")
		} else if essence != lastEssence {
			charset = ""
		} else if charset != "" {
			last += "; " + charset
		}
		lastEssence = essence
	}
	return last
}

func splitOutsideQuotes(list string) (values []string) {
	start, quoted := 0, false
	for i := range len(list) {
		switch {
		case list[i] == '"':
			quoted = !quoted
		case list[i] == ',' && !quoted:
			values, start = append(values, list[start:i]), i+1
		}
	}
	return append(values, list[start:])
}
