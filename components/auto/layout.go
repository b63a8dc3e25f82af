package auto

import (
	"context"
	"slices"
	"strings"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/parser"
	"github.com/trawl/trawl/internal/naming"
)

// A Layout says where a page's items are. Its parts are the arguments of
// [parser.Fields].
type Layout struct {
	Each   string // the blocks, or "" if the page is one item
	Fields []parser.Field
}

// String returns the layout as the command's flags, quoted for a shell.
func (l Layout) String() string {
	var flags []string
	if l.Each != "" {
		flags = append(flags, "--each "+naming.ShellQuote(l.Each))
	}
	for _, f := range l.Fields {
		flags = append(flags, "-f "+naming.ShellQuote(spell(f)))
	}
	if i := slices.IndexFunc(l.Fields, func(f parser.Field) bool { return f.Layout != "" }); i >= 0 {
		flags = append(flags, "--date-layout "+naming.ShellQuote(l.Fields[i].Layout))
	}
	if i := slices.IndexFunc(l.Fields, func(f parser.Field) bool { return f.Decimal != 0 }); i >= 0 {
		flags = append(flags, "--decimal "+string(l.Fields[i].Decimal))
	}
	return strings.Join(flags, " ")
}

// spell returns a field as [parser.ParseField] reads it.
func spell(f parser.Field) string {
	spec := f.Name
	if f.Type != "" {
		spec += ":" + f.Type
	}
	if f.Selector == "" {
		return spec
	}
	spec += "="
	if f.From != "" {
		spec += f.From + ":"
	}
	spec += f.Selector
	if f.Pattern != "" {
		spec += "::regexp(" + f.Pattern + ")"
	}
	return spec
}

func (l Layout) parser(opts parser.Options) parser.Parser[components.Record] {
	opts.Each = l.Each
	return parser.Fields(l.Fields, &opts)
}

// read returns the items that the layout gives on a page, outside any crawl.
func (l Layout) read(resp *components.Response) ([]components.Record, error) {
	result, err := l.parser(parser.Options{}).Parse(context.Background(), resp)
	return result.Items, err
}

// retyped returns the layout with another type for whole numbers, and with null
// for a value that does not have its type.
func (l Layout) retyped(wholeNumbers string) Layout {
	l.Fields = slices.Clone(l.Fields)
	for i, f := range l.Fields {
		l.Fields[i].Lenient = true
		if f.Type == "int" {
			l.Fields[i].Type = wholeNumbers
		}
	}
	return l
}

// untyped returns the layout with text in place of the types that a value can fail to have.
func (l Layout) untyped() Layout {
	l.Fields = slices.Clone(l.Fields)
	for i, f := range l.Fields {
		if slices.Contains([]string{"int", "float", "bool", "date", "time"}, f.Type) {
			l.Fields[i].Type = ""
		}
	}
	return l
}
