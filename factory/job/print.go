package job

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/goccy/go-yaml"

	"github.com/trawl/trawl/internal/lazy"
	"github.com/trawl/trawl/internal/web/secret"
	"github.com/trawl/trawl/internal/web/weburl"
)

// YAML returns the job as a job file. Passwords, and the values of headers that
// may be secret, are replaced by environment variables, which a comment lists.
func (j *Job) YAML() string {
	text, _ := j.YAMLWithSecrets()
	return text
}

// YAMLWithSecrets is [Job.YAML], with the values of the variables by name, but
// for those of a login.
func (j *Job) YAMLWithSecrets() (string, map[string]string) {
	p := printer{values: map[string]string{}}
	text, _ := yaml.MarshalWithOptions(p.value(reflect.ValueOf(j), ""), yaml.IndentSequence(true)) // only scalars and their containers
	if len(p.secrets) == 0 {
		return string(text), nil
	}
	return "# Set in the environment: " + strings.Join(p.secrets, ", ") + "\n" + string(text), p.values
}

// A printer turns settings into values for the YAML encoder.
type printer struct {
	secrets []string // the environment variables that stand in for them
	values  map[string]string
}

// value converts v, which is the value of key.
func (p *printer) value(v reflect.Value, key string) any {
	v = reflect.Indirect(v)
	switch value := v.Interface().(type) {
	case Job, Route, Site:
		return p.settings(v)
	case Login:
		value.Values = maps.Clone(value.Values)
		for name := range value.Values {
			value.Values[name] = concealed
		}
		value.Steps = slices.Clone(value.Steps)
		for i, step := range value.Steps {
			if step.Fill != "" {
				value.Steps[i].With = new(concealed)
			}
		}
		return p.settings(reflect.ValueOf(value))
	case Step:
		if passwordField().MatchString(string(value.Fill)) {
			value.With = new(concealed)
		}
		return p.settings(reflect.ValueOf(value))
	case []Level:
		var pairs yaml.MapSlice
		for _, l := range value {
			name := l.Name
			l.Name = ""
			pairs = append(pairs, yaml.MapItem{Key: name, Value: p.settings(reflect.ValueOf(l))})
		}
		return withAnyKeys(pairs)
	case Field:
		return p.field(value)
	case bool, int, Size:
		return value
	}
	switch v.Kind() {
	case reflect.Map:
		var pairs yaml.MapSlice
		for _, name := range slices.SortedFunc(v.Seq(), func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) }) {
			pairs = append(pairs, yaml.MapItem{Key: name.String(), Value: p.value(v.MapIndex(name), name.String())})
		}
		return withAnyKeys(pairs)
	case reflect.Slice:
		var items []any
		for _, item := range v.Seq2() {
			items = append(items, p.value(item, key))
		}
		if len(items) == 1 && key != "fields" && key != "routes" && key != "steps" {
			return items[0]
		}
		return items
	}
	text := p.conceal(v, key)
	if key == "json" && plainScalar().MatchString("a"+text) { // its double quotes stay readable
		return source("'" + strings.ReplaceAll(text, "'", "''") + "'")
	}
	if !plainScalar().MatchString(text) {
		return source(strconv.Quote(text))
	}
	return text
}

// settings converts the settings of a struct that are set.
func (p *printer) settings(v reflect.Value) (pairs yaml.MapSlice) {
	for _, s := range settingsOf(v) {
		if !s.value.IsZero() {
			pairs = append(pairs, yaml.MapItem{Key: s.Key, Value: p.value(s.value, s.Key)})
		}
	}
	return pairs
}

// field converts f to NAME:TYPE=SELECTOR if that says it all, and else to its keys.
func (p *printer) field(f Field) any {
	name := f.Name
	f.Name = ""
	if !reflect.DeepEqual(f, Field{Type: f.Type, Selector: f.Selector}) {
		return withAnyKeys(yaml.MapSlice{{Key: name, Value: p.settings(reflect.ValueOf(f))}})
	}
	if f.Type != "" {
		name += ":" + f.Type
	}
	if f.Selector != "" {
		name += "=" + f.Selector
	}
	return p.value(reflect.ValueOf(name), "")
}

// A source is YAML that the encoder takes as it is. It is for the texts that the
// encoder would leave unquoted though they do not load so, such as "..." and "? a".
type source []byte

func (s source) MarshalYAML() ([]byte, error) { return s, nil }

// withAnyKeys returns pairs, in JSON's style if one of the keys needs its quotes.
func withAnyKeys(pairs yaml.MapSlice) any {
	if !slices.ContainsFunc(pairs, func(pair yaml.MapItem) bool { return !plainScalar().MatchString(fmt.Sprint(pair.Key)) }) {
		return pairs
	}
	text, _ := yaml.MarshalWithOptions(pairs, yaml.JSON()) // only scalars and their containers
	return source(text)
}

// concealed stands for a value that is not to be printed.
const concealed = "\x00"

var (
	passwordParam = lazy.Regexp(`(?i)([?& ](?:ssl)?password=)[^&]*`)
	publicHeader  = lazy.Regexp(`(?i)^(Accept.*|Content-.*|Referer|Origin|User-Agent|X-Requested-With|Sec-.*|Cache-Control|Pragma|Priority|DNT|Upgrade-Insecure-Requests)$`)
	// secretValue matches a parameter or a JSON member that is named as a secret, up to its value.
	secretValue   = lazy.Regexp(`(?i)((?:^|[?&])(` + secret.NamePattern + `)=)([^&#]+)|("(` + secret.NamePattern + `)"\s*:\s*")((?:\\.|[^"\\])+)`)
	passwordField = lazy.Regexp(`(?i)pass|pwd|secret|token`)
	notInName     = lazy.Regexp(`\W`)
	plainScalar   = lazy.Regexp(`^(\.?[\pL\d/$_])\PC*$`)
)

func (p *printer) conceal(v reflect.Value, key string) string {
	text := strings.ReplaceAll(fmt.Sprint(v), "${", "$${")
	if h, _ := reflect.TypeAssert[Header](v); slices.Contains([]string{"urls", "data", "json"}, key) || strings.EqualFold(h.Name, "Referer") {
		text = secretValue().ReplaceAllStringFunc(text, func(pair string) string {
			m := secretValue().FindStringSubmatch(pair)
			return m[1] + m[4] + p.variable(m[2]+m[5], m[3]+m[6])
		})
	}
	whole := text
	if h, ok := reflect.TypeAssert[Header](v); ok && !publicHeader().MatchString(h.Name) {
		text, key = h.Name+": "+concealed, h.Name
	} else if strings.Contains(text, "://") || key == "proxy" || key == "cluster" || key == "output" && passwordParam().MatchString(text) {
		text = passwordParam().ReplaceAllString(withoutPassword(text, !slices.Contains([]string{"proxy", "cluster", "output", "changes"}, key)), "${1}"+concealed)
		if text != concealed {
			key += "_password"
		}
	}
	before, after, found := strings.Cut(text, concealed)
	if !found {
		return text
	}
	return strings.ReplaceAll(text, concealed, p.variable(key, strings.TrimSuffix(strings.TrimPrefix(whole, before), after)))
}

// variable returns the reference to a new variable for a secret.
func (p *printer) variable(key, value string) string {
	name := "TRAWL_" + strings.ToUpper(notInName().ReplaceAllString(key, "_"))
	if slices.Contains(p.secrets, name) {
		name += strconv.Itoa(len(p.secrets) + 1)
	}
	p.secrets = append(p.secrets, name)
	if value != concealed {
		p.values[name] = strings.ReplaceAll(value, "$${", "${")
	}
	return "${" + name + "}"
}

// withoutPassword puts concealed in place of a URL's password, or of a token that
// stands alone. Only a page's URL may have an @ after its host.
func withoutPassword(url string, page bool) string {
	start, at := 0, strings.LastIndexByte(url, '@')
	if i := strings.Index(url, "://"); i >= 0 {
		start = i + len("://")
	}
	if page {
		at = start + len(url) - len(weburl.Redact(url)) - 1
	}
	switch {
	case at < start || at >= len(url):
		return url
	case strings.Contains(url[start:at], "://"): // a list of servers
		return concealed
	}
	return url[:start+strings.IndexByte(url[start:at], ':')+1] + concealed + url[at:]
}
