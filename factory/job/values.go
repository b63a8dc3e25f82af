package job

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"golang.org/x/net/http/httpguts"

	"github.com/trawl/trawl/components/expression"
	"github.com/trawl/trawl/components/extract/content"
	"github.com/trawl/trawl/components/parser"
	"github.com/trawl/trawl/components/selector"
)

// A Path names a file or a folder. In a job file it is relative to that file.
type Path string

// IsDatabase reports whether an output is a database.
func (p Path) IsDatabase() bool {
	ext := strings.ToLower(filepath.Ext(string(p)))
	return p.isDatabaseServer() || ext == ".db" || strings.HasPrefix(ext, ".sqlite")
}

func (p Path) isDatabaseServer() bool { return strings.Contains(string(p), "://") && !p.isObject() }

// isObject reports whether an output is a file in a bucket.
func (p Path) isObject() bool { return strings.HasPrefix(strings.ToLower(string(p)), "s3://") }

// A Selector is CSS, XPath or a JSON path, as in package selector.
type Selector string

// UnmarshalText checks the selector.
func (s *Selector) UnmarshalText(text []byte) (err error) {
	*s = Selector(text)
	if len(text) > 0 && !strings.HasPrefix(string(text), "rows:") && !strings.HasPrefix(string(text), "url:") {
		plain, _, _ := strings.Cut(string(text), "::param(") // the parser checks the rest
		plain, _, _ = strings.Cut(plain, "::body(")
		_, err = selector.Compile(plain)
	}
	return err
}

// An Expression is as in package expression.
type Expression string

// UnmarshalText checks what can be without knowing the fields.
func (e *Expression) UnmarshalText(text []byte) (err error) {
	*e = Expression(text)
	if len(text) > 0 {
		_, err = expression.Compile(string(text), nil)
	}
	return err
}

// A Field is a [parser.Field], with its keys for job files.
type Field struct {
	Name     string   `key:"name"`
	Selector string   `key:"selector"`
	Type     string   `key:"type"`
	From     string   `key:"from"`
	Pattern  string   `key:"regexp"`
	Required bool     `key:"required"`
	Lenient  bool     `key:"lenient"`
	Default  string   `key:"default"`
	Decimal  Mark     `key:"decimal"`
	Layout   string   `key:"date-layout"`
	Null     []string `key:"null"`
}

// UnmarshalText reads a field as [parser.ParseField] does, and checks it.
func (f *Field) UnmarshalText(text []byte) error {
	p, err := parser.ParseField(string(text))
	if err != nil {
		return err
	}
	*f = fieldOf(p)
	return f.check()
}

func fieldOf(p parser.Field) Field {
	return Field{
		Name: p.Name, Selector: p.Selector, Type: p.Type, From: p.From, Pattern: p.Pattern,
		Required: p.Required, Lenient: p.Lenient, Default: p.Default, Decimal: Mark(p.Decimal), Layout: p.Layout, Null: p.Null,
	}
}

func (f Field) parsed() parser.Field {
	return parser.Field{
		Name: f.Name, Selector: f.Selector, Type: f.Type, From: f.From, Pattern: f.Pattern,
		Required: f.Required, Lenient: f.Lenient, Default: f.Default, Decimal: rune(f.Decimal), Layout: f.Layout, Null: f.Null,
	}
}

// check reports what is wrong with the field whatever the other fields are.
func (f Field) check() error {
	if f.From == "detail" {
		f.From = ""
	}
	return parser.Fields([]parser.Field{f.parsed()}, &parser.Options{Expr: expression.Compile, Extract: content.Fields()}).Check()
}

// Names is a list whose text form has commas between its elements.
type Names []string

// UnmarshalText appends the names in text.
func (n *Names) UnmarshalText(text []byte) error {
	for name := range strings.SplitSeq(string(text), ",") {
		if name = strings.TrimSpace(name); name != "" {
			*n = append(*n, name)
		}
	}
	return nil
}

// A Mark is one character.
type Mark rune

// UnmarshalText reads a character, or the word tab.
func (m *Mark) UnmarshalText(text []byte) error {
	r, size := utf8.DecodeRune(text)
	if word := strings.ToLower(string(text)); word == "tab" || word == `\t` {
		r = '\t'
	} else if size == 0 || size != len(text) {
		return fmt.Errorf("%q is not one character", text)
	}
	*m = Mark(r)
	return nil
}

func (m Mark) String() string { return string(rune(m)) }

// A Duration is a length of time, written as 500ms or 1h30m. A bare number is seconds.
type Duration time.Duration

// UnmarshalText reads a duration.
func (d *Duration) UnmarshalText(text []byte) error {
	spelt := strings.ToLower(strings.ReplaceAll(string(text), " ", ""))
	if _, err := strconv.ParseFloat(spelt, 64); err == nil {
		spelt += "s"
	}
	parsed, err := time.ParseDuration(spelt)
	if err != nil || parsed < 0 {
		return fmt.Errorf("%q is not a length of time, such as 500ms, 2s or 1h30m", text)
	}
	*d = Duration(parsed)
	return nil
}

func (d Duration) String() string { return time.Duration(d).String() }

// A Size is a number of bytes, written as 500kB or 32MiB.
type Size int64

// UnmarshalText reads a size.
func (s *Size) UnmarshalText(text []byte) error {
	n, err := humanize.ParseBytes(string(text))
	if err != nil || n > math.MaxInt64 || strings.Contains(string(text), ",") {
		return fmt.Errorf("%q is not a size, such as 500kB or 32MiB", text)
	}
	*s = Size(n)
	return nil
}

// A Header is a request header, written as "Name: value".
type Header struct{ Name, Value string }

// UnmarshalText reads a header. Its errors never quote the value.
func (h *Header) UnmarshalText(text []byte) error {
	name, value, ok := strings.Cut(string(text), ":")
	*h = Header{strings.TrimSpace(name), strings.TrimSpace(value)}
	if !ok || !httpguts.ValidHeaderFieldName(h.Name) || !httpguts.ValidHeaderFieldValue(h.Value) {
		return errors.New("a header is written on one line, as 'Name: value'")
	}
	return nil
}

func (h Header) String() string { return h.Name + ": " + h.Value }

// A Download saves the files that a field links to, written as FIELD=DIR.
type Download struct {
	Field string
	Dir   Path
}

// UnmarshalText reads a download.
func (d *Download) UnmarshalText(text []byte) error {
	field, dir, _ := strings.Cut(string(text), "=")
	*d = (Download{field, Path(dir)})
	if field == "" || dir == "" {
		return fmt.Errorf("%q is not FIELD=DIR", text)
	}
	return nil
}

func (d Download) String() string { return d.Field + "=" + string(d.Dir) }
