package seeds

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/web/urltemplate"
	"github.com/trawl/trawl/internal/web/weburl"
)

// Template yields a URL for every combination of the variables' values, with
// the last variable changing fastest. Each {name} is replaced by the value of
// that variable, escaped for its place in the URL; one that starts the template
// may be a whole URL. The values are also the request's Vars.
//
// A bad variable or a bad first URL stops the crawl before any request.
func Template(template string, vars ...Var) components.Seeds {
	return source(func(_ context.Context, out output) error {
		p, err := parseTemplate(template, vars)
		if err == nil {
			err = p.check()
		}
		if err != nil {
			return fmt.Errorf("template %s: %w", quote(template), err)
		}
		return p.expand(out)
	})
}

// A pattern is a URL with places for variables.
type pattern struct {
	parts []part
	vars  []Var
}

// A part is literal text, or if that is empty, the place of a variable.
type part struct {
	text     string
	variable int
}

// verbatim is the syntax of values that are URL text already.
const verbatim = "*"

func parseTemplate(template string, vars []Var) (*pattern, error) {
	p := &pattern{vars: vars}
	for _, t := range urltemplate.Split(template) {
		if t.Text != "" {
			p.parts = append(p.parts, part{text: t.Text})
			continue
		}
		i := slices.IndexFunc(vars, func(v Var) bool { return v.name == t.Name })
		if i < 0 {
			return nil, fmt.Errorf("no variable is named %s; for braces in the URL itself, write %%7B and %%7D", t.Name)
		}
		p.parts = append(p.parts, part{variable: i})
	}
	for i, v := range vars {
		if v.err != nil {
			return nil, fmt.Errorf("variable %s: %w", v.name, v.err)
		}
		if !slices.Contains(p.parts, part{variable: i}) {
			return nil, fmt.Errorf("it has no {%s}, or two variables have that name", v.name)
		}
	}
	return p, nil
}

// check reports what is wrong with the first URL, if anything.
func (p *pattern) check() (err error) {
	p.combine(nil, func(values []string) bool {
		_, err = p.url(values)
		return false
	})
	return err
}

func (p *pattern) expand(out output) (err error) {
	p.combine(nil, func(values []string) bool {
		address, bad := p.url(values)
		if bad != nil {
			err = out(nil, &components.SeedError{Where: quote(address), Err: bad})
			return err == nil
		}
		vars := map[string]string{}
		for i, v := range p.vars {
			if v.name != "" {
				vars[v.name] = values[i]
			}
		}
		req := &components.Request{URL: address}
		if len(vars) > 0 {
			req.Vars = vars
		}
		err = out(req, nil)
		return err == nil
	})
	return err
}

// combine yields every way to extend chosen to a value for each variable.
func (p *pattern) combine(chosen []string, yield func([]string) bool) bool {
	if len(chosen) == len(p.vars) {
		return yield(chosen)
	}
	for value := range p.vars[len(chosen)].values {
		if !p.combine(append(chosen, value), yield) {
			return false
		}
	}
	return true
}

// url fills in the values. The result is for messages if there is an error.
func (p *pattern) url(values []string) (string, error) {
	var b strings.Builder
	var bad error
	for _, part := range p.parts {
		text := part.text
		if text == "" {
			var err error
			text, err = escape(values[part.variable], p.vars[part.variable].syntax, b.String())
			bad = cmp.Or(bad, err)
		}
		b.WriteString(text)
	}
	_, _, err := weburl.ParseTyped(b.String())
	return b.String(), cmp.Or(bad, err)
}

// escape writes a value for the place that comes after before.
func escape(value, syntax, before string) (string, error) {
	if syntax == verbatim {
		return value, nil
	}
	return urltemplate.Escape(value, syntax, before)
}
