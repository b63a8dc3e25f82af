package parser

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// followLink returns the address that a match of the follow source leads to, or "".
func (pg *page) followLink(m match) (string, error) {
	raw := m.node.JSON()
	if pg.model.follow.param == "" && raw == nil {
		return pg.link(m)
	}
	value := m.text(typeText)
	switch {
	case pg.model.follow.param == "":
		if string(raw) != "false" && (raw[0] != '"' || !isAddress(strings.TrimSpace(value))) {
			return "", fmt.Errorf("%.60q is not a link; if it is a cursor or a page number, "+
				"end the selector with ::param(NAME), naming the query parameter that takes it", value)
		}
		return pg.link(m)
	case value == "", string(raw) == "false", raw != nil && value == "0":
		return "", nil
	case len(raw) > 0 && raw[0] != '"' && !m.node.IsNumber():
		return "", fmt.Errorf("%.60s is not a cursor or a page number", raw)
	}
	return withParam(pg.resp.URL, pg.model.follow.param, value), nil
}

var (
	addressMarks = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^$|^(#|https?:|mailto:|tel:|javascript:)|[/?]|\.[a-z]{2,5}$`)
	})
	base64Text = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z0-9+/]{8,}={0,2}$`) })
)

// isAddress tells a URL, even a relative or an empty one, from a cursor.
func isAddress(s string) bool {
	encoded := base64Text().MatchString(s) && (s[len(s)-1] == '=' || s[0] != '/' && s != strings.ToLower(s))
	return !encoded && addressMarks().MatchString(s)
}

// withParam sets one query parameter, and leaves the others as they are written.
func withParam(address, name, value string) string {
	address, _, _ = strings.Cut(address, "#")
	address, query, _ := strings.Cut(address, "?")
	pairs := slices.DeleteFunc(strings.Split(query, "&"), func(pair string) bool {
		key, _, _ := strings.Cut(pair, "=")
		key, _ = url.QueryUnescape(key)
		return pair == "" || key == name
	})
	return address + "?" + strings.Join(append(pairs, url.QueryEscape(name)+"="+url.QueryEscape(value)), "&")
}
