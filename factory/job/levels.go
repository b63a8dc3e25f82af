package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/expression"
	"github.com/trawl/trawl/components/parser"
	"github.com/trawl/trawl/persistence"
)

// A Level reads the pages below each item of the level above. Its items are
// gathered into that item, or go to an output of their own, or else take that
// item's place.
type Level struct {
	Name string `key:"name"`
	// Link is a selector, read as a field of the parent is, or a url: template of
	// the parent's fields. When empty it is the parent's own page.
	Link   Selector `key:"link"`
	Carry  Names    `key:"carry"` // the parent's fields that its items begin with; by default all
	Gather bool     `key:"gather"`

	// With Table alone, the items go to that table of the job's databases.
	Output []Path `key:"output"`
	Table  string `key:"table"`
	Key    Names  `key:"key"`

	Reading
}

func (l *Level) hasOutput() bool { return len(l.Output) > 0 || l.Table != "" }

func (l *Level) replacesParent() bool { return !l.Gather && !l.hasOutput() }

// linkField names the field of the parent that holds the links, or is "" if
// Link is no selector.
func (l *Level) linkField() string {
	if l.Link == "" || strings.HasPrefix(string(l.Link), "url:") {
		return ""
	}
	return "children." + strings.ReplaceAll(l.Name, " ", "_") + ".link"
}

// below returns the route of one of r's children.
func (r Route) below(l *Level) Route {
	child := Route{Label: l.Name, Reading: l.Reading, level: l, parent: &r, into: r.into}
	if l.hasOutput() {
		child.into = l
	}
	return child
}

// levelsBelow returns the routes of all the levels below these.
func levelsBelow(routes ...Route) (all []Route) {
	for _, r := range routes {
		for i := range r.Children {
			child := r.below(&r.Children[i])
			all = slices.Concat(all, []Route{child}, levelsBelow(child))
		}
	}
	return all
}

// levels returns the routes of all the job's levels.
func (j *Job) levels() []Route {
	return levelsBelow(append(slices.Clone(j.Routes), Route{Reading: j.Reading})...)
}

// linkFields names the hidden fields that hold the links to the children.
func (r Reading) linkFields() (names []string) {
	for _, l := range r.Children {
		if name := l.linkField(); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// routeParser returns the parser of a route's pages, with its levels.
func (j *Job) routeParser(r Route) recordParser {
	p := j.pageParser(r)
	if r.level != nil && !r.level.Gather {
		p = parser.Carried(p)
	}
	if !r.filtersWhileParsing() {
		return p
	}
	opts := &parser.ChildOptions{Hide: r.linkFields(), Fields: j.fieldsOf(r)}
	if r.Where != "" {
		opts.Filter = expression.Where[record](string(r.Where), opts.Fields)
	}
	var children []parser.Child
	for i := range r.Children {
		l := &r.Children[i]
		child := parser.Child{Name: l.Name, Link: string(l.Link), Carry: l.Carry}
		if l.linkField() != "" {
			child.Link = "url:{" + l.linkField() + "}"
		}
		if l.Gather {
			child.Gather = j.routeParser(r.below(l))
		}
		children, opts.Replace = append(children, child), opts.Replace || l.replacesParent()
	}
	return parser.Children(p, children, opts)
}

// filtersWhileParsing reports whether Where is too late in a processor: an item
// that fails it has no children, and gathered items meet no processor.
func (r Route) filtersWhileParsing() bool {
	return len(r.Children) > 0 || r.level != nil && r.level.Gather
}

// fieldsOf returns the names and kinds of the fields of a route's items, or nil
// if only the data can tell.
func (j *Job) fieldsOf(r Route) record {
	own := parser.FieldsOf(j.items(r.Reading))
	switch {
	case own == nil || r.level != nil && r.level.Gather:
		return own
	case r.level == nil:
		return slices.Concat(keptColumns(j.Keep), own)
	}
	parent := j.fieldsOf(*r.parent)
	if parent == nil {
		return nil
	}
	parent = slices.DeleteFunc(parent, func(f components.Field) bool {
		return slices.Contains(r.parent.linkFields(), f.Name) || r.level.Carry != nil && !slices.Contains(r.level.Carry, f.Name)
	})
	return parser.WithParent(parent, own)
}

// levelField marks the items of a level that has an output of its own, until
// they reach it.
const levelField = "_level"

func marked(l *Level) recordProcessor {
	return components.ProcessFunc(func(_ context.Context, item record) (record, error) {
		return append(slices.Clip(item), components.Field{Name: levelField, Value: l.Name, Kind: components.Text}), nil
	})
}

// outputsOf returns where a level's items go. With no targets, they stay with the job's.
func (j *Job) outputsOf(l *Level) *Outputs {
	o := j.Outputs
	o.Output, o.Table, o.Key = l.Output, cmp.Or(l.Table, l.Name), l.Key
	if len(l.Output) == 0 && l.Table != "" {
		o.Output = slices.DeleteFunc(slices.Clone(j.Output), func(target Path) bool { return !target.IsDatabase() })
	}
	return &o
}

// persister returns the persister of the job's outputs, and of its levels'.
func (j *Job) persister(stdout io.Writer) components.Persister[record] {
	var all []components.Persister[record]
	apart := map[string]bool{}
	for _, r := range j.levels() {
		if o := j.outputsOf(r.level); len(o.Output) > 0 {
			apart[r.Label] = true
			all = append(all, persistence.Select(func(item record) (record, bool) {
				return item[:max(len(item)-1, 0)], levelOf(item) == r.Label
			}, o.Persister(stdout)))
		}
	}
	own := j.persisterWith(j.knownColumns(), stdout)
	if all == nil {
		return own
	}
	rest := persistence.Select(func(item record) (record, bool) { return item, !apart[levelOf(item)] }, own)
	return persistence.FanOut(append([]components.Persister[record]{rest}, all...)...)
}

// Targets returns the job's outputs, those of its levels, and that of its changes.
// It leaves out the levels' databases, which they may share.
func (j *Job) Targets() []Path {
	targets := slices.Clone(j.Output)
	for _, r := range j.levels() {
		targets = append(targets, slices.DeleteFunc(slices.Clone(r.level.Output), Path.IsDatabase)...)
	}
	if j.Changes != "" {
		targets = append(targets, j.Changes)
	}
	return targets
}

func levelOf(item record) (name string) {
	if len(item) > 0 && item[len(item)-1].Name == levelField {
		name, _ = item[len(item)-1].Value.(string)
	}
	return name
}

func (j *Job) checkLevels() error {
	var errs []error
	names := map[string]bool{}
	for _, r := range j.levels() {
		problem := j.levelProblem(r)
		if names[r.Label] {
			problem = "another level has this name"
		}
		names[r.Label] = true
		if problem != "" {
			errs = append(errs, fmt.Errorf("children: %s: %s", r.Label, problem))
		}
	}
	return errors.Join(errs...)
}

func (j *Job) levelProblem(r Route) string {
	l, parent, fields := r.level, r.parent, j.fieldsOf(r)
	toStdout := len(j.Output) == 0 || slices.Contains(j.Output, "-")
	switch {
	case len(l.Fields) == 0 && l.Each == "" && len(l.Children) == 0:
		return "it needs fields or each"
	case l.Link == "" && parent.Each != "" && parent.Detail == "":
		return "it needs a link, since its parents share a page"
	case l.Link == "" && parent.Each == "" && len(parent.Fields) == 0:
		return "it needs a link, or a parent with fields"
	case l.linkField() != "" && parent.Each != "" && len(parent.Fields) == 0:
		return "its parent has no fields, so write its link as a template, such as url:/items/{id}"
	case l.Gather && (l.hasOutput() || l.Carry != nil || len(l.Links) > 0):
		return "its items are gathered into their parent, so it takes no output, table, carry or links"
	case l.Gather && parent.has(l.Name):
		return "its parent has a field of this name"
	case l.Gather && slices.ContainsFunc(parent.Children, func(other Level) bool { return other.replacesParent() }):
		return "it is gathered into items that another level replaces; give that one an output"
	case !l.Gather && parent.level != nil && parent.level.Gather:
		return "its parent is gathered, so it must be too"
	case len(j.outputsOf(l).Output) > 0 && j.outputsOf(l).Table == cmp.Or(j.Table, "items"):
		return "its table is the job's own"
	case len(l.Key) > 0 && !l.hasOutput():
		return "a key belongs with the output that the items go to"
	case fields != nil && slices.ContainsFunc(l.Key, func(name string) bool { return !hasField(fields, name) }):
		return "its key names a field that it lacks"
	case l.hasOutput() && len(j.outputsOf(l).Output) == 0 && !toStdout:
		return "a table needs a database among the job's outputs; for a file, give the level an output"
	case l.hasOutput() && j.Changes != "":
		return "Job.Changes compares one kind of item, and this level's own output makes two; gather the level, or drop its output or table"
	case l.hasOutput() && len(j.Require) > 0:
		return "Job.Require checks one kind of item, and this level's own output makes two; mark the fields as required instead"
	}
	return ""
}

func hasField(fields record, name string) bool {
	return slices.ContainsFunc(fields, func(f components.Field) bool { return f.Name == name })
}
