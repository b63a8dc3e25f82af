// Package curl reads a curl command line, as browsers and API manuals write it.
package curl

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/mattn/go-shellwords"
	"github.com/spf13/pflag"

	"github.com/trawl/trawl/internal/lazy"
)

// A Command is the request that a curl command makes.
type Command struct {
	URL        string
	Method     string   // empty unless it is stated
	Headers    []string // each "Name: value"
	Body       string   // or @ and a file's name
	CookieFile string
	Proxies    []string
	Insecure   bool
}

// Parse reads a command for a POSIX shell or for cmd. Its errors quote no value.
func Parse(line string) (*Command, error) {
	words, err := split(line)
	if err != nil {
		return nil, err
	}
	if len(words) == 0 || strings.TrimSuffix(path.Base(words[0]), ".exe") != "curl" {
		return nil, errors.New(`the command does not start with curl; use the browser's "Copy as cURL"`)
	}
	r := &reader{}
	flags := r.flags()
	if err := flags.Parse(words[1:]); err != nil {
		if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
			return nil, fmt.Errorf("a job has nothing like curl's option %q; take it out", unknown.GetSpecifiedName())
		}
		return nil, err
	}
	r.urls = append(r.urls, flags.Args()...)
	if len(r.urls) != 1 {
		return nil, fmt.Errorf("the command has %d URLs, where it needs one", len(r.urls))
	}
	namesFile := slices.ContainsFunc(r.data, func(data string) bool { return strings.HasPrefix(data, "@") })
	if r.joinsFile || namesFile && (len(r.data) > 1 || r.get) {
		return nil, errors.New("a file may only be the whole body; put its text in the command")
	}
	r.URL, r.Body = r.urls[0], strings.Join(r.data, "&")
	if r.get && r.Body != "" {
		separator := "?"
		if strings.Contains(r.URL, "?") {
			separator = "&"
		}
		r.URL, r.Body = r.URL+separator+r.Body, ""
	}
	return &r.Command, nil
}

type reader struct {
	Command
	urls, data []string
	get        bool
	joinsFile  bool // the content of a file is to be a part of the data
}

func (r *reader) flags() *pflag.FlagSet {
	flags := pflag.NewFlagSet("curl", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	on := func(name, short string, use func(string)) {
		flags.FuncP(name, short, "", func(value string) error {
			use(value)
			return nil
		})
	}
	header := func(prefix string) func(string) {
		return func(value string) { r.Headers = append(r.Headers, prefix+value) }
	}
	data := func(value string) { r.data = append(r.data, value) }

	flags.StringVarP(&r.Method, "request", "X", "", "")
	flags.StringArrayVar(&r.urls, "url", nil, "")
	flags.StringArrayVarP(&r.Proxies, "proxy", "x", nil, "")
	flags.BoolVarP(&r.Insecure, "insecure", "k", false, "")
	flags.BoolVarP(&r.get, "get", "G", false, "")
	on("header", "H", func(line string) {
		if name, empty := strings.CutSuffix(line, ";"); empty && !strings.Contains(name, ":") {
			line = name + ":"
		}
		header("")(line)
	})
	on("user-agent", "A", header("User-Agent: "))
	on("referer", "e", header("Referer: "))
	on("oauth2-bearer", "", header("Authorization: Bearer "))
	on("user", "u", func(user string) { header("Authorization: Basic ")(base64.StdEncoding.EncodeToString([]byte(user))) })
	on("cookie", "b", func(value string) {
		if strings.Contains(value, "=") {
			header("Cookie: ")(value)
		} else {
			r.CookieFile = value
		}
	})
	on("data", "d", data)
	on("data-ascii", "", data)
	on("data-binary", "", data)
	on("data-raw", "", func(value string) {
		if rest, found := strings.CutPrefix(value, "@"); found { // text, which must not come to name a file
			value = "%40" + rest
		}
		data(value)
	})
	on("data-urlencode", "", func(value string) {
		name, _, _ := strings.Cut(value, "=")
		r.joinsFile = r.joinsFile || strings.Contains(name, "@")
		if name, content, named := strings.Cut(value, "="); named {
			data(strings.TrimPrefix(name+"=", "=") + url.QueryEscape(content))
		} else {
			data(url.QueryEscape(value))
		}
	})
	on("json", "", func(value string) {
		data(value)
		r.Headers = append(r.Headers, "Content-Type: application/json")
	})
	// These say nothing about the request, or what a job does anyway.
	for name, short := range map[string]string{
		"compressed": "", "location": "L", "silent": "s", "show-error": "S", "verbose": "v", "include": "i",
		"fail": "f", "globoff": "g", "http1.1": "", "http2": "", "path-as-is": "",
	} {
		flags.BoolP(name, short, false, "")
	}
	flags.StringP("output", "o", "", "")
	return flags
}

var (
	// quoting matches each piece of a line that a POSIX shell quotes or escapes.
	quoting     = lazy.Regexp(`(?s)\\.|'[^']*'|\$'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"`)
	ansiEscape  = lazy.Regexp(`\\(?:x[[:xdigit:]]{2}|u[[:xdigit:]]{4}|[0-3][0-7]{2}|.)`)
	quoteEscape = lazy.Regexp("\\\\(?:([\"\\\\$`])|\n)")
	cmdEscape   = lazy.Regexp(`(?s)\^\n|\^(.)`)
)

// split returns a line's words. The library knows neither $'…' nor that "\n" is
// two characters, so both kinds of quotes become single ones first.
func split(line string) ([]string, error) {
	line = strings.TrimPrefix(strings.TrimSpace(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(line)), "$ ")
	if strings.Contains(line, ` ^"`) || strings.Contains(line, " ^\n") {
		line = cmdEscape().ReplaceAllString(line, "$1")
	}
	line = quoting().ReplaceAllStringFunc(line, func(piece string) string {
		switch piece[0] {
		case '$':
			piece = ansiEscape().ReplaceAllStringFunc(piece[2:len(piece)-1], unescape)
		case '"':
			piece = quoteEscape().ReplaceAllString(piece[1:len(piece)-1], "$1")
		default:
			return piece
		}
		return "'" + strings.ReplaceAll(piece, "'", `'\''`) + "'"
	})
	words, err := (&shellwords.Parser{}).Parse(line)
	if err != nil {
		return nil, errors.New("the command has a quote or a bracket that is not closed; paste it whole, or give it in a file")
	}
	return words, nil
}

func unescape(sequence string) string {
	if text, err := strconv.Unquote(`"` + sequence + `"`); err == nil {
		return text
	}
	return cmp.Or(map[string]string{`\'`: "'", `\?`: "?"}[sequence], sequence)
}
