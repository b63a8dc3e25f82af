package main

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/trawl/trawl/components/auto"
	"github.com/trawl/trawl/components/extract"
	"github.com/trawl/trawl/components/selector"
	"github.com/trawl/trawl/factory/job"
	"github.com/trawl/trawl/internal/markup/readable"
	"github.com/trawl/trawl/internal/web/weburl"
)

// shownAtPrompt is how many rows an answer has when someone is typing.
const shownAtPrompt = 20

var errNoMatch = errors.New("no match")

// query takes a line for fields if it reads as they do, and else for a selector.
func (s *shell) query(ctx context.Context, line string) error {
	if strings.HasPrefix(line, "-") {
		return s.items(ctx, line)
	}
	line = unquote(line)
	if regexp.MustCompile(`^[\pL\d_-]+(:(\[\])?\w+)?=`).MatchString(line) {
		return s.items(ctx, "-f "+line)
	}
	err := s.list(line, false)
	if err != nil && !strings.Contains(line, "=") && new(job.Field).UnmarshalText([]byte(line)) == nil && !s.meansPath(line) {
		return s.items(ctx, "-f "+line) // a ready-made field
	}
	return err
}

// meansPath reports whether a word such as "name" is more likely a key of the
// page's JSON than a ready-made field, which has no value there.
func (s *shell) meansPath(word string) bool {
	field, err := extract.Lookup(word)
	if err != nil || s.pathHint(word) == nil {
		return false
	}
	value, _ := field.Get(s.page) // a field that fails has no value
	return value == nil
}

// items shows what a line of -f and --each flags gives. A selector there needs no quotes.
func (s *shell) items(ctx context.Context, line string) error {
	j := *s.job
	j.Fields, j.Each = nil, job.Selector(s.each)
	flag := regexp.MustCompile(`(?:^|\s)(-f|--field|--each)(?:[\s=]|$)`)
	values := flag.Split(line, -1)
	if values[0] != "" {
		return wrongUsage(errors.New("the flags here are -f and --each"))
	}
	for i, name := range flag.FindAllStringSubmatch(line, -1) {
		var err error
		if text := []byte(unquote(strings.TrimSpace(values[i+1]))); name[1] == "--each" {
			err = j.Each.UnmarshalText(text)
		} else {
			j.Fields = append(j.Fields, job.Field{})
			err = j.Fields[len(j.Fields)-1].UnmarshalText(text)
		}
		if err != nil {
			return wrongUsage(err)
		}
	}
	items, err := j.Items(ctx, s.page)
	if len(items) == 0 && err == nil {
		return errNoMatch
	}
	var rows []numbered
	for i, item := range items {
		text, _ := item.MarshalJSON() // it cannot fail
		rows = append(rows, numbered{i + 1, escapeControls(string(text))})
	}
	s.show(rows, false)
	return err
}

func (s *shell) scope(ctx context.Context, each string) error {
	if each == "" {
		s.each = ""
		return nil
	}
	j := job.Job{Reading: job.Reading{Fields: []job.Field{{Name: "status"}}}}
	if err := j.Each.UnmarshalText([]byte(each)); err != nil {
		return wrongUsage(err)
	}
	blocks, err := j.Items(ctx, s.page)
	switch {
	case err != nil:
		return err
	case len(blocks) == 0:
		return s.noMatch(each)
	}
	s.each = each
	say(s.out, unstyled, "%s", count(len(blocks), "block"))
	return nil
}

// list shows a selector's matches. Within blocks, they have their block's number.
func (s *shell) list(text string, source bool) error {
	if strings.HasPrefix(s.each, "rows:") {
		return wrongUsage(errors.New("a row has columns: try -f NAME=column:COLUMN, or --each " + s.each + " for them all"))
	}
	sel, err := selector.Compile(text)
	if err != nil {
		return errors.Join(wrongUsage(err), s.pathHint(text))
	}
	outer := sel
	if s.each != "" {
		if outer, err = selector.Compile(s.each); err != nil {
			return err
		}
	}
	blocks, err := outer.Find(s.page)
	if err != nil {
		return err
	}
	var rows []numbered
	found := false
	for i, block := range blocks {
		matches := []selector.Node{block}
		if s.each != "" {
			if matches, err = sel.All(block); err != nil {
				return err
			}
		}
		for _, match := range matches {
			value := match.Text()
			found = true
			if source || value == "" {
				value = match.Source()
			}
			rows = append(rows, numbered{i + 1, readable.Fold(value)})
		}
		if len(matches) == 0 {
			rows = append(rows, numbered{i + 1, "(no match)"})
		}
	}
	if !found {
		return s.noMatch(text)
	}
	s.show(rows, !source)
	return nil
}

func (s *shell) noMatch(text string) error {
	if s.each != "" {
		return errors.Join(fmt.Errorf("%w within %s; a bare each returns to the whole page", errNoMatch, s.each), s.pathHint(text))
	}
	return errors.Join(errNoMatch, s.pathHint(text))
}

func (s *shell) pathHint(text string) error {
	if _, notJSON := selector.JSON(s.page.Text()); notJSON != nil || strings.HasPrefix(text, "path:") {
		return nil
	}
	return errors.New("the page is JSON: write path:" + text)
}

type numbered struct {
	number int
	text   string
}

// show writes numbered rows: all of them, or at a prompt the first few, cut to one line each if asked.
func (s *shell) show(rows []numbered, cut bool) {
	shown := rows
	if s.screen != nil && len(rows) > shownAtPrompt+1 {
		shown = rows[:shownAtPrompt]
	}
	for _, r := range shown {
		line := fmt.Sprintf("%3d  %s", r.number, r.text)
		if cut && s.screen != nil && len(rows) > 1 {
			line = shorten(printable(line), s.screen.width()-1)
		}
		say(s.out, unstyled, "%s", line)
	}
	if len(shown) < len(rows) {
		say(s.out, faint, "  …  %d in all", len(rows))
	}
}

// shorten cuts text to so many columns.
func shorten(text string, columns int) string {
	for i, r := range text {
		columns -= displayWidth(string(r))
		if columns < 1 {
			return text[:i] + "…"
		}
	}
	return text
}

func (s *shell) find(text string) error {
	result, err := auto.Find(s.page, text)
	if err != nil {
		return err
	}
	for _, found := range result.Suggestions {
		s.suggest("", found)
	}
	inData := s.findInData(text)
	switch found := inData || len(result.Suggestions) > 0; {
	case !found && result.InScript && s.job.Render == job.RenderAlways:
		return errors.New("it is only in a script: take it from there with -f 'NAME=script::regexp(PATTERN)'")
	case !found && result.InScript:
		return errors.New("it is only in a script: open the page with --render always, or take it from there with -f 'NAME=script::regexp(PATTERN)'")
	case !found && result.Scripted && s.job.Render != job.RenderAlways:
		return errors.New("it is not in the page as sent; if a browser shows it, a script draws it: try --render always")
	case !found:
		return errors.New("it is not in the page")
	}
	return nil
}

// findInData prints the command for each answer to the page's scripts that holds text.
func (s *shell) findInData(text string) (found bool) {
	for _, answer := range s.data {
		result, err := auto.Find(answer, text)
		if err != nil || len(result.Suggestions) == 0 {
			continue
		}
		found = true
		say(s.out, unstyled, "It is in the JSON from %s, which needs no browser:", weburl.Redact(answer.URL))
		s.suggest(commandFor(answer.Request)+" ", result.Suggestions[0])
	}
	return found
}

// suggest shows a suggestion's flags, after a command if there is one, and what they give.
func (s *shell) suggest(command string, found auto.Suggestion) {
	flags, note := found.Layout.String(), ""
	if found.Layout.Each != "" {
		note = fmt.Sprintf("in %d of %s: ", len(found.Values), count(found.Blocks, "block"))
	}
	if found.Positional {
		note = "by position, " + note
	}
	values := strings.Join(found.Values[:min(len(found.Values), 3)], " | ")
	if len(found.Values) > 3 {
		values += " | …"
	}
	columns := 100
	if s.screen != nil {
		columns = s.screen.width() - 1
	}
	say(s.out, bold, "%s", command+flags)
	say(s.out, faint, "%s", shorten(printable("    "+note+readable.Fold(values)), columns))
}
