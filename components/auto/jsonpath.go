package auto

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

const maxJSONDepth = 32 // of a list or a value that is looked for

// A jsonPath leads to a value in JSON.
type jsonPath []pathStep

// A pathStep leads from an object or an array to one of its members.
type pathStep struct {
	key      string
	isSyntax bool   // the key is gjson's own, as # is, and no member's
	parent   string // the source of the object or the array
	arrayLen int    // 0 in an object
	isObject bool   // the member is one
}

// String returns the path as a selector.
func (p jsonPath) String() string { return "path:" + cmp.Or(p.dotted(), "@this") }

func (p jsonPath) dotted() string {
	parts := make([]string, len(p))
	for i, s := range p {
		parts[i] = s.key
		if !s.isSyntax {
			parts[i] = gjson.Escape(s.key)
		}
	}
	return strings.Join(parts, ".")
}

// byContent returns the path with a test in place of each index for which one picks the
// same object and no other. Another page may have an array's members in another order.
func (p jsonPath) byContent() jsonPath {
	steady := slices.Clone(p)
	for i, s := range p {
		if s.arrayLen == 0 || !s.isObject {
			continue
		}
		member := gjson.Get(s.parent, s.key)
		for _, test := range testsFor(member, p[i+1:]) {
			if gjson.Get(s.parent, "#("+test+")#").Raw == "["+member.Raw+"]" {
				steady[i] = pathStep{key: "#(" + test + ")", isSyntax: true}
				break
			}
		}
	}
	return steady
}

// queryKey is where a page's cache of queries has each one's name, and then its arguments.
const queryKey = "queryKey"

// testsFor returns gjson's tests for an object, starting with those likeliest to hold on other
// pages: for its query's name, for having the rest of a path, and for the query's arguments.
func testsFor(object gjson.Result, rest jsonPath) (tests []string) {
	walkTexts(object.Get(queryKey), func(path jsonPath, text string) {
		if hasWords(text) && !hasDigit(text) && !strings.ContainsFunc(text, needsEscape) {
			tests = append(tests, slices.Concat(jsonPath{{key: queryKey}}, path).dotted()+`=="`+text+`"`)
		}
	})
	if end := slices.IndexFunc(rest, func(s pathStep) bool { return s.isSyntax || s.arrayLen > 0 }); end >= 0 {
		rest = rest[:end]
	}
	if len(rest) > 0 {
		tests = slices.Insert(tests, min(len(tests), 1), rest.dotted())
	}
	return tests
}

// areQueries reports whether an array is a page's cache of queries, which are no records.
func areQueries(array string) bool { return gjson.Get(array, "0."+queryKey).Exists() }

func (s pathStep) leadsToRecord() bool { return s.arrayLen > 0 && !areQueries(s.parent) }

// names returns the path's keys, without its indexes.
func (p jsonPath) names() (names []string) {
	for _, s := range p {
		if s.arrayLen == 0 {
			names = append(names, s.key)
		}
	}
	return names
}

// toEvery returns the path to a value's like in every member of its innermost array.
func (p jsonPath) toEvery() jsonPath {
	for i, s := range slices.Backward(p) {
		switch {
		case s.arrayLen == 0:
		case i == len(p)-1:
			return p[:i]
		default:
			return slices.Concat(p[:i], jsonPath{{key: "#", isSyntax: true}}, p[i+1:])
		}
	}
	return p
}

// walkJSON calls visit with a value and, if that returns true, walks each of its members.
// The path is only good during the call.
func walkJSON(v gjson.Result, path jsonPath, visit func(jsonPath, gjson.Result) bool) {
	if !visit(path, v) || v.Type != gjson.JSON || len(path) == maxJSONDepth {
		return
	}
	step := pathStep{parent: v.Raw}
	if v.IsArray() {
		step.arrayLen = int(v.Get("#").Int())
	}
	for key, member := range v.ForEach {
		step.key, step.isObject = key.String(), member.IsObject()
		walkJSON(member, append(path, step), visit)
	}
}

// walkTexts calls visit with each string, number and truth value of a document.
func walkTexts(doc gjson.Result, visit func(path jsonPath, text string)) {
	walkJSON(doc, nil, func(path jsonPath, v gjson.Result) bool {
		switch v.Type {
		case gjson.JSON:
		case gjson.String:
			visit(path, v.Str)
		default:
			visit(path, v.Raw)
		}
		return true
	})
}
