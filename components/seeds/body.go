package seeds

import (
	"context"
	"fmt"
	"strings"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/lazy"
)

// As makes each seed of from a request like the model, with its Method, Header,
// Body and Idempotent. The body may hold the ranges of [Glob] anywhere, and its
// lists where one is a whole value, as in {"kind": "{new,used}", "page": [1-9]}.
// Each seed is then sent with every combination. A backslash keeps one as it is.
func As(from components.Seeds, model *components.Request) components.Seeds {
	return source(func(ctx context.Context, out output) error {
		body, err := parseBody(string(model.Body))
		if err != nil {
			return fmt.Errorf("the body: %w", err)
		}
		return each(ctx, from, out, func(seed *components.Request) error {
			for values := range body.combinations {
				req := *seed
				req.Method, req.Header, req.Idempotent = model.Method, model.Header.Clone(), model.Idempotent
				text, _ := body.fill(values) // they are verbatim
				req.Body = append([]byte(nil), text...)
				if err := out(&req, nil); err != nil {
					return err
				}
			}
			return nil
		})
	})
}

// A bodyGroup is a list or a range in a body.
type bodyGroup struct {
	start, end int
	values     Var
}

var innermostGroup = lazy.Regexp(`\[[^][{}"]*\]|\{[^][{}"]*\}`)

func groupsIn(body string) (groups []bodyGroup) {
	for _, at := range innermostGroup().FindAllStringIndex(body, -1) {
		before, group, after := strings.TrimRight(body[:at[0]], `\ `), body[at[0]:at[1]], body[at[1]:]
		for strings.HasSuffix(body[:at[0]], `\`) && group != unescapeEnd(group) {
			group = unescapeEnd(group)
		}
		// Anywhere else, braces are GraphQL's: {items{id,name}}.
		isValue := before != "" && strings.ContainsAny(before[len(before)-1:], `"=:`) && (after == "" || strings.ContainsAny(after[:1], "\"&,} \r\n"))
		if v, ok := globVar(group, "?=", ""); ok && (group[0] == '[' || isValue) {
			v.syntax = verbatim
			groups = append(groups, bodyGroup{at[0], at[1], v})
		}
	}
	return groups
}

// unescapeEnd takes away a backslash before a group's closing bracket, which may be left out.
func unescapeEnd(group string) string {
	last := len(group) - 1
	return strings.TrimSuffix(group[:last], `\`) + group[last:]
}

func parseBody(body string) (*pattern, error) {
	p, done := &pattern{}, 0
	for _, g := range groupsIn(body) {
		before, escaped := strings.CutSuffix(body[done:g.start], `\`)
		p.addText(before)
		switch {
		case escaped:
			p.addText(unescapeEnd(body[g.start:g.end]))
		case g.values.err != nil:
			return nil, fmt.Errorf("%s: %w", body[g.start:g.end], g.values.err)
		default:
			p.addVar(g.values)
		}
		done = g.end
	}
	p.addText(body[done:])
	return p, nil
}

// EscapeBody returns the text that [As] sends as exactly this body.
func EscapeBody(body string) string {
	var escaped strings.Builder
	done := 0
	for _, g := range groupsIn(body) {
		escaped.WriteString(body[done:g.start] + `\` + body[g.start:g.end-1])
		if body[g.end-2] == '\\' {
			escaped.WriteString(`\`)
		}
		done = g.end - 1
	}
	return escaped.String() + body[done:]
}

// EscapeURL returns the text that [Glob] takes as exactly this URL.
func EscapeURL(url string) string {
	if p, err := parseGlob(url); err == nil && len(p.vars) == 0 {
		if text, _ := p.fill(nil); text == url {
			return url
		}
	}
	return strings.NewReplacer("[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`).Replace(url)
}
