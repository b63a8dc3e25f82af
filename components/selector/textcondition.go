package selector

import (
	"slices"
	"strings"
)

var (
	equalsLiteral = lazyRegexp(`^([^=!<>]+?)\s*=\s*('_*'|"_*")$`)
	wholeLiteral  = lazyRegexp(`^('_*'|"_*")$`)
)

// textCondition compiles the tests of text that most predicates are, such as
// .='Price' and contains(text(), 'stock'), and adds to r. It returns nil for others.
func (r *reach) textCondition(p piece) func(scope) bool {
	if m := equalsLiteral().FindStringSubmatchIndex(p.shape); m != nil {
		left, want := p.slice(0, m[3]), p.text[m[4]+1:m[5]-1]
		if !isUnion(left) {
			if text := r.text(left); text != nil {
				return func(c scope) bool { return text(c) == want }
			}
		} else if u, err := r.union(left); err == nil {
			return func(c scope) bool {
				return slices.ContainsFunc(u.follow(c, false), func(at place) bool { return at.value() == want })
			}
		}
	}
	name, args, _ := cutCall(p)
	has := map[string]func(s, part string) bool{"contains": strings.Contains, "starts-with": strings.HasPrefix}[name]
	if has == nil {
		return nil
	}
	if texts := r.texts(args); len(texts) == 2 {
		return func(c scope) bool { return has(texts[0](c), texts[1](c)) }
	}
	return nil
}

// text compiles a literal, paths, or concat or normalize-space of those, as a
// string. It returns nil for anything else.
func (r *reach) text(p piece) func(scope) string {
	name, args, _ := cutCall(p)
	switch {
	case wholeLiteral().MatchString(p.shape):
		return func(scope) string { return p.text[1 : len(p.text)-1] }
	case p.text == ".", p.text == "": // as in normalize-space()
		return func(c scope) string { return c.at.value() }
	case name == "normalize-space":
		if text := r.text(args); text != nil {
			return func(c scope) string { return normalizeSpace(text(c)) }
		}
	case name == "concat":
		if texts := r.texts(args); texts != nil {
			return func(c scope) (joined string) {
				for _, text := range texts {
					joined += text(c)
				}
				return joined
			}
		}
	case isUnion(p):
		if u, err := r.union(p); err == nil {
			return func(c scope) string {
				if found := u.follow(c, true); len(found) > 0 {
					return found[0].value()
				}
				return ""
			}
		}
	}
	return nil
}

func (r *reach) texts(args piece) (texts []func(scope) string) {
	for _, arg := range args.split(",") {
		text := r.text(arg)
		if text == nil {
			return nil
		}
		texts = append(texts, text)
	}
	return texts
}

func normalizeSpace(s string) string {
	return strings.Join(strings.FieldsFunc(s, func(r rune) bool { return strings.ContainsRune(" \t\r\n", r) }), " ")
}
