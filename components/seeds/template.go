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

// A pattern is a URL or a body with places for variables.
type pattern struct {
	parts []part
	vars  []Var
}

// A part is literal text, or if that is empty, the place of a variable.
type part struct {
	text     string
	variable int
}

func (p *pattern) addText(text string) {
	if text != "" {
		p.parts = append(p.parts, part{text: text})
	}
}

func (p *pattern) addVar(v Var) {
	p.parts = append(p.parts, part{variable: len(p.vars)})
	p.vars = append(p.vars, v)
}

// verbatim is the syntax of values that are put in as they are.
const verbatim = "*"

func parseTemplate(template string, vars []Var) (*pattern, error) {
	p := &pattern{vars: vars}
	for _, t := range urltemplate.Split(template) {
		if t.Text != "" {
			p.addText(t.Text)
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
func (p *pattern) check() error {
	for values := range p.combinations {
		_, err := p.request(values)
		return err
	}
	return nil
}

func (p *pattern) expand(out output) error {
	for values := range p.combinations {
		req, err := p.request(values)
		if err != nil {
			err = out(nil, &components.SeedError{Where: quote(req.URL), Err: err})
		} else {
			err = out(req, nil)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// combinations yields every way to pick a value of each variable, in a slice that it reuses.
func (p *pattern) combinations(yield func([]string) bool) { p.extend(nil, yield) }

// extend yields the combinations that start with chosen.
func (p *pattern) extend(chosen []string, yield func([]string) bool) bool {
	if len(chosen) == len(p.vars) {
		return yield(chosen)
	}
	for value := range p.vars[len(chosen)].values {
		if !p.extend(append(chosen, value), yield) {
			return false
		}
	}
	return true
}

// request makes a seed of the values. If there is an error, its URL is for messages.
func (p *pattern) request(values []string) (*components.Request, error) {
	url, badValue := p.fill(values)
	req := &components.Request{URL: url}
	for i, v := range p.vars {
		if v.name == "" {
			continue
		}
		if req.Vars == nil {
			req.Vars = map[string]string{}
		}
		req.Vars[v.name] = values[i]
	}
	_, _, badURL := weburl.ParseTyped(url)
	return req, cmp.Or(badValue, badURL)
}

// fill puts the values in their places. It fails only for one that it must escape and cannot.
func (p *pattern) fill(values []string) (string, error) {
	var b strings.Builder
	var bad error
	for _, part := range p.parts {
		switch {
		case part.text != "":
			b.WriteString(part.text)
		case p.vars[part.variable].syntax == verbatim:
			b.WriteString(values[part.variable])
		default:
			text, err := urltemplate.Escape(values[part.variable], p.vars[part.variable].syntax, b.String())
			b.WriteString(text)
			bad = cmp.Or(bad, err)
		}
	}
	return b.String(), bad
}
