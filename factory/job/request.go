package job

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/parser"
	"github.com/trawl/trawl/components/seeds"
	"github.com/trawl/trawl/internal/record/value"
)

// A Body is the text of a request's body, or @ and the path of a file that holds it.
type Body string

func (b Body) within(dir string) Body {
	if path, isFile := strings.CutPrefix(string(b), "@"); isFile {
		return "@" + Body(Path(path).within(dir))
	}
	return b
}

func (b Body) text() (text string, fromFile bool, err error) {
	path, fromFile := strings.CutPrefix(string(b), "@")
	switch {
	case !fromFile:
		return string(b), false, nil
	case path == "-":
		return "", true, errors.New("a body cannot come from standard input, since a job reads it more than once; put it in a file")
	}
	text, err = readText(path)
	return strings.TrimSpace(text), true, err
}

// body returns what the seeds are sent with, and its type. Data is joined and
// stripped of a file's line breaks, as curl does it.
func (s *Sources) body() (body, contentType string, err error) {
	if s.JSON != "" && len(s.Data) > 0 {
		return "", "", errors.New("give Job.Data or Job.JSON, not both")
	}
	if s.JSON != "" {
		body, _, err = s.JSON.text()
		return body, "application/json", err
	}
	var parts []string
	for _, data := range s.Data {
		text, fromFile, err := data.text()
		if err != nil {
			return "", "", err
		}
		if fromFile {
			text = strings.NewReplacer("\r", "", "\n", "").Replace(text)
		}
		parts, contentType = append(parts, text), "application/x-www-form-urlencoded"
	}
	return strings.Join(parts, "&"), contentType, nil
}

// sent gives seeds the job's method and body.
func (j *Job) sent(from components.Seeds) (components.Seeds, error) {
	body, contentType, err := j.body()
	switch {
	case err != nil:
		return from, err
	case contentType == "" && j.Method == "":
		return from, nil
	case j.Method != "" && !httpguts.ValidHeaderFieldName(j.Method):
		return from, fmt.Errorf("Job.Method: %q is not a method, such as POST", j.Method)
	}
	// What a job sends is a query, which may be repeated.
	model := &components.Request{Method: cmp.Or(j.Method, http.MethodPost), Body: []byte(body), Header: http.Header{}, Idempotent: true}
	if contentType != "" && !j.hasHeader("Content-Type") {
		model.Header.Set("Content-Type", contentType)
	}
	if j.JSON != "" && !j.hasHeader("Accept") {
		model.Header.Set("Accept", contentType)
	}
	sample, err := firstSeed(seeds.As(seeds.URLs("example.com"), model))
	if sample != nil && j.JSON != "" {
		err = checkJSON(sample.Body)
	}
	return seeds.As(from, model), err
}

func (j *Job) hasHeader(name string) bool {
	return slices.ContainsFunc(j.Headers, func(h Header) bool { return strings.EqualFold(h.Name, name) })
}

// checkJSON gives the place of a mistake, and does not quote the body.
func checkJSON(body []byte) error {
	bad, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(body, new(json.RawMessage)))
	if !ok {
		return nil
	}
	before := string(body[:bad.Offset])
	line, column := strings.Count(before, "\n")+1, len(before)-1-strings.LastIndexByte(before, '\n')
	return fmt.Errorf("Job.JSON: the body is not JSON: line %d, character %d: %w", line, column, bad)
}

// numbered puts the number of the first page into each seed whose route counts pages.
func (j *Job) numbered(from components.Seeds) components.Seeds {
	routes, route := j.allRoutes(), j.router()
	if !slices.ContainsFunc(routes, func(r Route) bool { return r.Page != "" }) {
		return from
	}
	return edited(from, func(req *components.Request) {
		if i := route(req); i >= 0 && routes[i].Page != "" {
			_ = parser.FirstPage(routes[i].Page, req) // the route's parser reports what is wrong
		}
	})
}

func (s Selector) isCursor() bool {
	return strings.Contains(string(s), "::param(") || strings.Contains(string(s), "::body(")
}

// checkPaging reports the ways to page that could not work.
func (j *Job) checkPaging() error {
	for _, r := range j.allRoutes() {
		switch {
		case r.Page != "" && r.Follow != "":
			return errors.New("pages are either counted or followed; give Job.Page or Job.Follow, not both")
		case r.Page != "" && r.Each == "" && len(r.Links) == 0 && len(r.Children) == 0 && !slices.ContainsFunc(r.Fields, Field.isOnPage):
			return errors.New("Job.Page needs Job.Each, to tell when a page is empty")
		}
	}
	if strings.Contains(string(j.Follow), "::body(") && j.JSON == "" && len(j.Data) == 0 {
		return errors.New("follow: ::body(PATH) needs a body to go in, given with Job.JSON or Job.Data")
	}
	return nil
}

func (f Field) isOnPage() bool { return f.Selector != "" && !strings.HasPrefix(f.Selector, "extract:") }

// asJSON writes a job file's mapping or list as JSON. A scalar is a number, a
// truth value or null if JSON spells it so and it has no quotes.
func (l *loader) asJSON(n node) string {
	var parts []string
	for _, item := range n.items {
		part := l.asJSON(item)
		if n.kind == mapping {
			part = string(value.AppendString(nil, item.key)) + ":" + part
		}
		parts = append(parts, part)
	}
	switch n.kind {
	case mapping:
		return "{" + strings.Join(parts, ",") + "}"
	case list:
		return "[" + strings.Join(parts, ",") + "]"
	case empty:
		return "null"
	}
	var text string
	l.set(reflect.ValueOf(&text).Elem(), n)
	if !n.quoted && json.Valid([]byte(text)) {
		return text
	}
	return string(value.AppendString(nil, text))
}
