package parser

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/extract"
	"github.com/trawl/trawl/components/selector"
	"github.com/trawl/trawl/internal/record/convert"
)

// A model is what a parser looks for in a page, compiled once. Struct tags and
// run-time fields both come down to one.
type model struct {
	opts                 Options
	each, follow, detail *source
	counter              *counter
	fields               []*field
	sources              []*source // all of the above, by id
	errs                 []error

	described       []string // a line for each setting that decides the items
	fetchTimeFields []string // the fields that are among fetchTimes
	// The markup of the model's own pages, and of their detail pages.
	readPage, readDetail func(*components.Response) (selector.Node, error)

	ownsTree   bool // only its selectors read the page's tree
	needsMatch bool // a page on which no field's selector matches has no item
	mixed      bool // listings and detail pages differ in format
}

// A source finds matches, in one of several ways.
type source struct {
	id    int
	label string // for the report

	selector *selector.Selector
	place    *place // of links: where in the request a match goes, if it is no link
	column   string
	extract  *extract.Field
	rows     rowSource
	template linkTemplate
	expr     string

	isTable    bool // its rows are elements too
	neverEmpty bool // not worth reporting on
}

// A field is a compiled [Field].
type field struct {
	spec   Field // as it was given
	source *source

	defaultValue any
	formula      Formula // of an expr: field

	typ     valueType
	list    bool
	kind    components.Kind
	members []*field // of typeStruct

	pattern *regexp.Regexp
	// These take from the parser's options what spec leaves unset.
	null   []string
	format convert.Format
}

func (f *field) wrapError(err error) error { return fmt.Errorf("field %s: %w", f.spec.Name, err) }

func newModel(opts *Options) *model {
	m := &model{opts: *cmp.Or(opts, &Options{}), readPage: selector.Markup, readDetail: selector.Markup, ownsTree: true}
	m.described = []string{fmt.Sprintf("each %q follow %q detail %q", m.opts.Each, m.opts.Follow, m.opts.Detail)}
	if m.opts.Each != "" {
		m.each = m.source("each", m.opts.Each)
		if m.each.column != "" || m.each.extract != nil {
			m.addError("each", errors.New("it must be a selector, rows:csv, rows:feed or rows:table"))
		}
	}
	if m.opts.Follow != "" {
		m.follow = m.linkSource("follow", m.opts.Follow)
	}
	if m.opts.Page != "" {
		var err error
		m.counter, err = parseCounter(m.opts.Page)
		m.addError("page", err)
	}
	if m.opts.Page != "" && m.opts.Follow != "" {
		m.addError("page", errors.New("pages are either counted or followed; leave out Options.Page or Options.Follow"))
	}
	if m.opts.Detail != "" {
		m.detail = m.source("detail", m.opts.Detail)
	}
	return m
}

func (m *model) addError(where string, err error) {
	if err != nil {
		m.errs = append(m.errs, fmt.Errorf("%s: %w", where, err))
	}
}

func (m *model) addFieldError(f *field, err error) { m.addError("field "+f.spec.Name, err) }

// source compiles the selector of what messages call where.
func (m *model) source(where, text string) *source {
	shown := strings.TrimPrefix(strings.TrimPrefix(text, "css:"), "xpath:")
	s := &source{id: len(m.sources), label: strings.TrimPrefix(where, "field ") + " (" + shown + ")" + tbodyHint(text) + extractHint(where, text)}
	m.sources = append(m.sources, s)
	text, at, err := cutPlace(text)
	s.place = at
	if at != nil && where != "follow" {
		err = errMisplacedCursor
	}
	m.addError(where, err)
	isLink := where == "follow" || where == "detail"
	if text == followAuto && where == "follow" {
		text = "extract:next_page"
	}
	switch prefix, rest, _ := strings.Cut(text, ":"); {
	case prefix == "url" && isLink && at == nil:
		s.template, err = parseTemplate(rest)
	case prefix == "expr" && !isLink && where != "each" && strings.TrimSpace(rest) != "":
		s.expr = rest
	case prefix == "column" && rest != "":
		name, then, hasThen := strings.Cut(rest, ">>")
		s.column = strings.TrimSpace(name)
		if hasThen {
			s.selector, err = selector.Compile(then)
		}
	case prefix == "extract" && rest != "":
		ready, ok := m.opts.Extract[rest]
		if !ok {
			ready, err = extract.Lookup(rest)
		} else if ready.Get == nil {
			err = fmt.Errorf("the entry %q of Options.Extract has no function", rest)
		}
		s.extract, s.neverEmpty = &ready, rest == "url" || rest == "status"
		m.ownsTree = m.ownsTree && !needsTree(rest)
	case prefix == "rows" && rest != "" && where == "each":
		s.rows, err = rowReader(rest)
		s.isTable = strings.HasPrefix(rest, "table")
		m.ownsTree = false
	default:
		s.selector, err = selector.Compile(text)
	}
	m.addError(where, err)
	return s
}

func (m *model) linkSource(where, text string) *source {
	s := m.source(where, text)
	if s.column != "" {
		m.addError(where, errors.New("it is looked for in the whole page, not in a row; use Detail for a row's link"))
	}
	return s
}

// tbodyHint is for a selector that expects rows directly under their table.
func tbodyHint(text string) string {
	if !strings.Contains(text, "tr") || strings.Contains(text, "tbody") || strings.Contains(text, "thead") {
		return ""
	}
	if ok, _ := regexp.MatchString(`([^/]/|>\s*)tr($|[^\w-])`, text); !ok {
		return ""
	}
	return ": as in a browser, a table's rows are inside a tbody; try table//tr or `table tr`"
}

// extractHint is for a field whose selector is the name of a ready-made field.
func extractHint(where, text string) string {
	isReady := func(u extract.Usage) bool { return u.Spec == text }
	if !strings.HasPrefix(where, "field ") || strings.ContainsAny(text, ":.# ") || !slices.ContainsFunc(extract.List(), isReady) {
		return ""
	}
	return ": that is CSS; for the ready-made field, write " + strings.TrimPrefix(where, "field ") + "=extract:" + text
}

// fetchTimes are the ready-made fields that change with every fetch.
var fetchTimes = []string{"extract:fetched_at", "extract:expires", "extract:header:date"}

func (m *model) compile(spec Field) *field {
	where, text := "field "+spec.Name, cmp.Or(spec.Selector, "extract:"+spec.Name)
	f := &field{
		spec:   spec,
		source: m.source(where, text),
		null:   spec.Null,
		format: convert.Format{Decimal: cmp.Or(spec.Decimal, m.opts.Decimal), Layout: cmp.Or(spec.Layout, m.opts.Layout), Approximate: m.opts.Approximate},
	}
	m.described = append(m.described, fmt.Sprintf("field %q", []string{
		spec.Name, spec.Selector, spec.Type, spec.From, spec.Pattern, spec.Default, string(f.format.Decimal), f.format.Layout,
	}))
	if slices.Contains(fetchTimes, strings.ToLower(text)) {
		m.fetchTimeFields = append(m.fetchTimeFields, spec.Name)
	}
	if f.null == nil {
		f.null = m.opts.Null
	}
	var err error
	f.typ, f.list, err = parseType(spec.Type)
	m.addError(where, err)
	if f.typ == typeMarkdown && m.opts.Extract["markdown"].OfNode == nil {
		m.addError(where, errors.New("the type markdown is in package extract/content; set parser.Options.Extract to content.Fields()"))
	}
	f.kind = f.typ.kind()
	if f.list {
		f.kind = components.JSON
	}
	switch {
	case spec.Pattern != "":
		f.pattern, err = regexp.Compile(spec.Pattern)
		m.addError(where, err)
	case spec.Type == "" && f.source.extract != nil:
		f.typ, f.kind = typeAsIs, f.source.extract.Kind
	case spec.Type == "" && f.source.expr != "":
		f.typ = typeAsIs
	}
	if d := f.format.Decimal; d != 0 && d != '.' && d != ',' {
		m.addError(where, fmt.Errorf("the decimal mark must be . or , and not %q", d))
	}
	switch {
	case !slices.Contains([]string{"", fromListing, fromDetail, fromPage}, f.spec.From):
		m.addError(where, fmt.Errorf("from must be listing, detail or page, and not %q", f.spec.From))
	case f.spec.From == fromDetail && m.detail == nil:
		m.addError(where, errors.New("it is from the detail page, but no detail link is selected"))
	}
	return f
}

// finish settles what depends on all the fields together.
func (m *model) finish() {
	m.limitParsing()
	m.compileFormulas()
	m.compileDefaults(m.fields)
	m.checkTemplates()
	formats := map[format]bool{}
	for _, f := range m.fields {
		formats[f.source.reads()] = true
		m.needsMatch = m.needsMatch || f.source.extract == nil && f.source.expr == ""
	}
	if m.each == nil && (formats[rowFormat] || m.detail != nil && m.detail.column != "") {
		m.each = m.source("each", "rows:csv")
	}
	m.mixed = formats[markupFormat] && formats[jsonFormat]
	if m.mixed && m.each == nil && m.detail == nil {
		m.addError("fields", errors.New("some are JSON paths and some are CSS or XPath, but a page has one format"))
	}
	if m.each == nil {
		return
	}
	for _, f := range m.fields {
		// With a detail page, a field may be meant for that page alone.
		if f.spec.From == fromListing || f.spec.From == "" && (m.detail == nil || f.source.column != "") {
			m.addFieldError(f, f.source.fits(m.each))
		} else if f.source.column != "" {
			m.addFieldError(f, errors.New("a column is read from its row; leave from unset"))
		}
	}
	if m.detail != nil {
		m.addError("detail", m.detail.fits(m.each))
	}
}

var errRequired = errors.New("it is required, but has no value")

func checkRequired(fields []*field, values []any) error {
	for i, f := range fields {
		if f.spec.Required && (values[i] == nil || values[i] == "") {
			return f.wrapError(errRequired)
		}
	}
	return nil
}
