package job

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/trawl/trawl/internal/lazy"
	"github.com/trawl/trawl/internal/naming"
)

// Load reads a job file, and reports every mistake in it with its line. In a
// value, ${NAME} stands for that environment variable, and $${ for a plain ${.
//
// A variable must be set, except under the keys that the caller names as unused:
// a job that is only replayed needs none of its passwords.
func Load(path string, unused ...string) (*Job, error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	return load(path, text, unused)
}

func load(path, text string, unused []string) (*Job, error) {
	j, l := &Job{file: path}, loader{dir: filepath.Dir(path), unused: unused}
	if top, err := parseYAML(text); err != nil {
		l.errs = append(l.errs, err)
	} else {
		l.fill(reflect.ValueOf(j).Elem(), top)
	}
	for i, err := range l.errs {
		l.errs[i] = fmt.Errorf("%s:%w", path, err)
	}
	return j, errors.Join(l.errs...)
}

func readText(path string) (string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return string(data), nil
}

type loader struct {
	dir     string
	unused  []string
	lenient bool // within an unused key
	errs    []error
}

func (l *loader) fail(n node, format string, args ...any) {
	if n.key != "" {
		format, args = "%s: "+format, append([]any{n.key}, args...)
	}
	l.errs = append(l.errs, n.errorf(format, args...))
}

// fill gives v the value of n.
func (l *loader) fill(v reflect.Value, n node) {
	if n.comment != "" && (n.kind == empty || holdsSelector(v.Type())) {
		what := "the # and what follows" // which may be a password
		if holdsSelector(v.Type()) {
			what = n.comment
		}
		l.fail(n, "YAML takes %s for a comment; put the whole value in quotes, or a space after the #", what)
		return
	}
	switch {
	case n.kind == empty:
	case n.kind == scalar:
		l.set(v, n)
	case v.Type() == reflect.TypeFor[Body]():
		v.SetString(l.asJSON(n))
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		l.fill(v.Elem(), n)
	case n.kind == list && v.Kind() == reflect.Slice:
		for _, item := range n.items {
			item.key = n.key
			l.fill(v, item)
		}
	case n.kind == list:
		l.fail(n, "it takes one value, not a list; a value that starts with [ needs quotes")
	default:
		l.fillFromMapping(v, n)
	}
}

func holdsSelector(t reflect.Type) bool {
	return t == reflect.TypeFor[Selector]() || t == reflect.TypeFor[[]Field]()
}

func (l *loader) fillFromMapping(v reflect.Value, n node) {
	switch to := v.Addr().Interface().(type) {
	case *Job, *Login:
		l.keys(v, n)
	case *[]Route, *[]Site:
		v.Set(reflect.Append(v, reflect.Zero(v.Type().Elem())))
		l.keys(v.Index(v.Len()-1), n)
	case *[]Field:
		l.fields(v, n)
	case *[]Level:
		*to = append(*to, l.levels(n)...)
	case *[]Body:
		*to = append(*to, l.form(n)...)
	case *[]Step:
		*to = append(*to, l.step(n))
	case *[]Header:
		l.joined(v, n, ": ")
	case *[]Download:
		l.joined(v, n, "=")
	case *map[string]string, *map[string]Selector:
		v.Set(reflect.MakeMap(v.Type()))
		for _, pair := range n.items {
			value := reflect.New(v.Type().Elem()).Elem()
			l.fill(value, pair)
			v.SetMapIndex(reflect.ValueOf(pair.key), value)
		}
	default:
		l.fail(n, "it takes no keys; a value that starts with { or has \": \" in it needs quotes")
	}
}

// keys fills a struct's settings. Letter case, _ for - and a plural s make no difference.
func (l *loader) keys(v reflect.Value, n node) {
	plain := func(key string) string {
		return strings.TrimSuffix(strings.ToLower(strings.NewReplacer("-", "", "_", "", " ", "").Replace(key)), "s")
	}
	all := settingsOf(v)
	var known []string
	for _, s := range all {
		known = append(known, s.Key)
	}
	given := map[int]int{}
	for _, pair := range n.items {
		i := slices.IndexFunc(known, func(key string) bool { return plain(key) == plain(pair.key) })
		switch near := suggestKey(pair.key, known); {
		case i >= 0 && given[i] != 0:
			l.fail(pair, "it was given on line %d already", given[i])
		case i >= 0:
			given[i] = pair.line
			outer := l.lenient
			l.lenient = outer || slices.Contains(l.unused, known[i])
			l.fill(all[i].value, pair)
			l.lenient = outer
		case slices.ContainsFunc(new(Job).Settings(), func(s Setting) bool { return plain(s.Key) == plain(pair.key) }):
			l.fail(pair, "unknown key here; it belongs at the top of the file")
		case Retired(pair.key) != nil:
			l.fail(pair, "%v", Retired(pair.key))
		case near != "":
			l.fail(pair, "unknown key; did you mean %s?", near)
		default:
			l.fail(pair, "unknown key, and like none that belongs here")
		}
	}
}

// synonyms are what other tools call some of the keys.
var synonyms = map[string]string{
	"body": "json", "payload": "json", "post": "data", "request": "method", "filter": "where", "next": "follow",
	"pagination": "follow", "paginate": "follow", "selector": "each", "items": "each", "levels": "children",
	"columns": "fields", "seeds": "urls", "start": "urls", "retries": "attempts", "css": "selector", "xpath": "selector",
}

// suggestKey returns the known key that typed is most like, or "".
func suggestKey(typed string, known []string) string {
	if near := naming.Closest(typed, known); near != "" {
		return near
	}
	words := strings.FieldsFunc(strings.ToLower(typed), func(r rune) bool { return r < 'a' || r > 'z' })
	best, most := "", 0
	for _, key := range known {
		score := 0
		for _, word := range words {
			if synonyms[word] == key {
				score += 2 * len(word)
			} else if len(word) > 2 && (strings.Contains(key, strings.TrimSuffix(word, "s")) || strings.Contains(word, key)) {
				score += len(word)
			}
		}
		if score > most {
			best, most = key, score
		}
	}
	return best
}

// levels reads a mapping from each level's name to its keys.
func (l *loader) levels(n node) (levels []Level) {
	for _, pair := range n.items {
		level := Level{Name: pair.key}
		if pair.kind == mapping {
			l.keys(reflect.ValueOf(&level).Elem(), pair)
		} else {
			l.fail(pair, "children maps each level's name to its keys, such as link, each and fields")
		}
		levels = append(levels, level)
	}
	return levels
}

// form reads a mapping as a form's values, which it escapes.
func (l *loader) form(n node) (parts []Body) {
	for _, pair := range n.items {
		var texts []string
		l.fill(reflect.ValueOf(&texts).Elem(), pair)
		for _, text := range texts {
			parts = append(parts, Body(url.QueryEscape(pair.key)+"="+url.QueryEscape(text)))
		}
	}
	return parts
}

// joined reads each pair of a mapping as its key, a separator and its value.
func (l *loader) joined(v reflect.Value, n node, separator string) {
	for _, pair := range n.items {
		if pair.kind != scalar {
			l.fail(pair, "it takes one value")
			continue
		}
		pair.text = pair.key + separator + pair.text
		l.set(v, pair)
	}
}

// fields reads a mapping from each field's name to its selector or its keys.
func (l *loader) fields(v reflect.Value, n node) {
	for _, pair := range n.items {
		switch pair.kind {
		case empty:
			pair.kind, pair.text = scalar, pair.key
			l.fill(v, pair)
		case scalar:
			pair.text = pair.key + "=" + pair.text
			l.fill(v, pair)
		case list:
			l.fail(pair, "it takes one selector, not a list; one that starts with [ needs quotes")
		case mapping:
			f := Field{Name: pair.key}
			l.keys(reflect.ValueOf(&f).Elem(), pair)
			if i := slices.IndexFunc(pair.items, func(n node) bool { return n.key == "selector" }); i >= 0 && pair.items[i].comment != "" {
				l.fill(v, pair.items[i])
			} else if err := f.check(); err != nil {
				l.fail(pair, "%w", err)
			}
			v.Set(reflect.Append(v, reflect.ValueOf(f)))
		}
	}
}

var variable = lazy.Regexp(`\$\$\{|\$\{\w+\}`)

// set reads a scalar into v.
func (l *loader) set(v reflect.Value, n node) {
	var unset []string
	text := variable().ReplaceAllStringFunc(n.text, func(match string) string {
		if match == "$${" {
			return "${"
		}
		name := match[2 : len(match)-1]
		value, ok := os.LookupEnv(name)
		if !ok {
			unset, value = append(unset, name), name
		}
		return value
	})
	if len(unset) > 0 && !l.lenient {
		for _, name := range unset {
			l.fail(n, "the environment variable %s is not set", name)
		}
		return
	}
	if err := setText(v, text); err != nil && len(unset) == 0 {
		l.fail(node{line: n.line, key: cmp.Or(n.key, "the job")}, "%w", err)
		return
	}
	if v.Kind() == reflect.Slice && v.Len() > 0 {
		v = v.Index(v.Len() - 1)
	}
	switch p := v.Addr().Interface().(type) {
	case *Path:
		*p = p.within(l.dir)
	case *Body:
		*p = p.within(l.dir)
	case *Download:
		p.Dir = p.Dir.within(l.dir)
	}
}

func (p Path) within(dir string) Path {
	if !p.isFile() || filepath.IsAbs(string(p)) {
		return p
	}
	return Path(filepath.Join(dir, string(p)))
}

// isFile reports whether p is neither a stream nor a database's URL.
func (p Path) isFile() bool {
	device := strings.HasPrefix(string(p), "/dev/") && !strings.HasPrefix(string(p), "/dev/shm/")
	return p != "" && p != "-" && !device && !strings.Contains(string(p), "://")
}
