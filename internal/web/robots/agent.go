package robots

import (
	"slices"
	"strings"
)

// browserProducts are the names in browsers' User-Agent headers.
var browserProducts = []string{
	"mozilla", "applewebkit", "gecko", "chrome", "chromium", "headlesschrome", "crios", "safari", "version", "mobile",
	"firefox", "fxios", "edg", "edge", "opr", "trident", "msie",
}

// agentName returns the crawler's name in a User-Agent header: its first word
// or, in one that imitates a browser's, the first product that no browser names.
func agentName(header string) string {
	if first := firstWord(strings.TrimSpace(header)); !strings.EqualFold(first, "mozilla") {
		return first
	}
	words := strings.FieldsFunc(header, func(r rune) bool { return strings.ContainsRune(" \t();,", r) })
	depth := func(word string) int {
		before, _, _ := strings.Cut(header, word)
		return strings.Count(before, "(") - strings.Count(before, ")")
	}
	for i, word := range words {
		name := firstWord(word)
		isProduct := depth(word) == 0 || i > 0 && strings.EqualFold(words[i-1], "compatible")
		if isProduct && !slices.Contains(browserProducts, strings.ToLower(name)) {
			return name
		}
	}
	return ""
}

// names reports whether the value of a User-agent line is the name. By the RFC
// a name is made of letters, "-" and "_", so "trawl*" and "trawl1.0" name trawl.
// Real names have digits too.
func names(value, name string) bool {
	rest := strings.TrimLeft(value, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-_")
	token := value[:len(value)-len(rest)]
	return name != "" && (strings.EqualFold(token, name) || strings.EqualFold(firstWord(value), name))
}

func firstWord(agent string) string {
	if end := strings.IndexAny(agent, "/ \t(;,"); end >= 0 {
		return agent[:end]
	}
	return agent
}
