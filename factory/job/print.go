package job

import (
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/trawl/trawl/internal/settings"
	"github.com/trawl/trawl/internal/web/weburl"
)

// YAML returns the job as a job file. Passwords, and the values of headers that
// may be secret, are replaced by environment variables, which a comment lists.
func (j *Job) YAML() string {
	p := printer{}
	p.keys(reflect.ValueOf(j).Elem(), "", "")
	if len(p.secrets) == 0 {
		return p.String()
	}
	return "# Set in the environment: " + strings.Join(p.secrets, ", ") + "\n" + p.String()
}

type printer struct {
	strings.Builder
	secrets []string
}

// keys prints a struct's settings, the first with an indent of its own.
func (p *printer) keys(v reflect.Value, first, indent string) {
	for _, s := range settings.Of(v) {
		if !s.Value.IsZero() {
			p.WriteString(first + quote(s.Key) + ":")
			p.value(reflect.Indirect(s.Value), s.Key, indent+"  ")
			first = indent
		}
	}
}

func (p *printer) value(v reflect.Value, key, indent string) {
	switch value := v.Interface().(type) {
	case []Field:
		p.WriteString("\n")
		for _, f := range value {
			p.field(f, indent)
		}
	case []Route:
		p.WriteString("\n")
		for _, route := range v.Seq2() {
			p.keys(route, indent+"- ", indent+"  ")
		}
	case Login:
		p.WriteString("\n")
		value.Values = maps.Clone(value.Values)
		for name := range value.Values {
			value.Values[name] = secret
		}
		p.keys(reflect.ValueOf(value), indent, indent)
	default:
		p.plain(v, key, indent)
	}
}

func (p *printer) plain(v reflect.Value, key, indent string) {
	switch {
	case v.Kind() == reflect.Map:
		p.WriteString("\n")
		for _, name := range slices.SortedFunc(v.Seq(), func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) }) {
			p.WriteString(indent + quote(name.String()) + ":")
			p.plain(v.MapIndex(name), name.String(), "")
		}
	case v.Kind() == reflect.Slice && v.Len() > 1:
		p.WriteString("\n")
		for _, item := range v.Seq2() {
			p.WriteString(indent + "-")
			p.plain(item, key, "")
		}
	case v.Kind() == reflect.Slice:
		p.plain(v.Index(0), key, "")
	default:
		p.WriteString(" " + quote(p.conceal(v, key)) + "\n")
	}
}

func (p *printer) field(f Field, indent string) {
	name, typ, selector := f.Name, f.Type, f.Selector
	rest := f
	if rest.Name, rest.Type, rest.Selector = "", "", ""; !reflect.ValueOf(rest).IsZero() {
		f.Name = ""
		p.WriteString(indent + "- " + quote(name) + ":\n")
		p.keys(reflect.ValueOf(f), indent+"    ", indent+"    ")
		return
	}
	if typ != "" {
		name += ":" + typ
	}
	if selector != "" {
		name += "=" + selector
	}
	p.WriteString(indent + "-")
	p.plain(reflect.ValueOf(name), "", "")
}

// secret stands for a value that is not to be printed.
const secret = "\x00"

var (
	passwordParam = regexp.MustCompile(`(?i)([?& ](?:ssl)?password=)[^&]*`)
	publicHeader  = regexp.MustCompile(`(?i)^(Accept.*|Content-.*|Referer|Origin|User-Agent|X-Requested-With)$`)
	notInName     = regexp.MustCompile(`\W`)
	plainScalar   = regexp.MustCompile(`^[\pL\d./$_]([^#\pC]*[^#\pC :])?$`)
)

func (p *printer) conceal(v reflect.Value, key string) string {
	text := strings.ReplaceAll(fmt.Sprint(v), "${", "$${")
	if h, ok := reflect.TypeAssert[Header](v); ok && !publicHeader.MatchString(h.Name) {
		text, key = h.Name+": "+secret, h.Name
	} else if strings.Contains(text, "://") || key == "proxy" || key == "cluster" || key == "output" && passwordParam.MatchString(text) {
		text = passwordParam.ReplaceAllString(withoutPassword(text, !slices.Contains([]string{"proxy", "cluster", "output", "changes"}, key)), "${1}"+secret)
		if text != secret {
			key += "_password"
		}
	}
	if !strings.Contains(text, secret) {
		return text
	}
	name := "TRAWL_" + strings.ToUpper(notInName.ReplaceAllString(key, "_"))
	if slices.Contains(p.secrets, name) {
		name += strconv.Itoa(len(p.secrets) + 1)
	}
	p.secrets = append(p.secrets, name)
	return strings.ReplaceAll(text, secret, "${"+name+"}")
}

// withoutPassword puts secret in place of a URL's password, or of a token that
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
		return secret
	}
	return url[:start+strings.IndexByte(url[start:at], ':')+1] + secret + url[at:]
}

func quote(text string) string {
	if plainScalar.MatchString(text) && !strings.Contains(text, ": ") && !strings.EqualFold(text, "null") {
		return text
	}
	return strconv.Quote(text)
}
