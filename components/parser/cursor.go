package parser

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/tidwall/gjson"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/record/value"
)

// cursorOf returns a match as a JSON value, or nil if it stands for the end.
func cursorOf(m match) json.RawMessage {
	raw, text := m.node.JSON(), m.text(typeText)
	switch {
	case text == "":
		return nil
	case raw == nil:
		return value.AppendString(nil, text)
	case text == "0", slices.Contains([]string{"false", "{}", "[]"}, string(raw)):
		return nil
	}
	return raw
}

// cursorRequest returns the page's request with a cursor in its place, and the
// names that it filled if the cursor has a member for each.
func (pg *page) cursorRequest(cursor json.RawMessage, stale []string) (req *components.Request, members []string, err error) {
	req, at := pg.sameRequest(), *pg.model.follow.place
	isScalar := cursor[0] == '"' || gjson.ParseBytes(cursor).Type == gjson.Number
	switch {
	case at.name == everyMember && cursor[0] != '{':
		return nil, nil, fmt.Errorf("%.60s is not an object; name its parameter in place of *", cursor)
	case at.name == everyMember:
	case isScalar, at.inBody && isJSON(req.Body) && isJSON(cursor):
		return req, nil, at.set(req, cursor)
	case cursor[0] == '{':
		return nil, nil, fmt.Errorf("%.60s is not a cursor or a page number; to send each of its members, write * as the name", cursor)
	default:
		return nil, nil, fmt.Errorf("%.60s is not a cursor or a page number", cursor)
	}
	for _, name := range stale {
		err = errors.Join(err, place{name, at.inBody}.set(req, nil))
	}
	for key, member := range gjson.ParseBytes(cursor).ForEach {
		name := key.Str
		if at.inBody && isJSON(req.Body) {
			name = gjson.Escape(name)
		}
		if member.Type != gjson.Null {
			members = append(members, name)
			err = errors.Join(err, place{name, at.inBody}.set(req, json.RawMessage(member.Raw)))
		}
	}
	return req, members, err
}

// cursorPages returns a request for each cursor that the page gives.
func (pg *page) cursorPages(matches []match, content string, inSequence bool) (next pages) {
	if len(matches) == 1 && inSequence {
		return pg.cursorPage(matches[0], content)
	}
	for _, m := range matches {
		if cursor := cursorOf(m); cursor != nil {
			req, _, err := pg.cursorRequest(cursor, nil)
			next.add(pg, req, err)
		}
	}
	return next
}

// cursorPage follows a page's one cursor. A cursor that stays the same, as a
// server's scroll does, is followed for as long as the content changes.
func (pg *page) cursorPage(m match, content string) (next pages) {
	cursor, from := cursorOf(m), pg.request()
	if cursor == nil {
		return next
	}
	h := historyOf(from)
	if own, found := pg.model.follow.place.get(from); found && h.Pages == 0 {
		h.Cursors = []string{digestOf(own)}
	}
	digest := digestOf(plainText(cursor))
	met := slices.Contains(h.Cursors, digest)
	stays := met && h.Cursors[len(h.Cursors)-1] == digest
	next.repeats = met && content != "" && slices.Contains(h.Contents, content)
	switch {
	case met && content == "" && pg.model.each != nil:
		return next
	case met && !stays && m.node.JSON() == nil: // a pager's link back
		return next
	case met && (!stays || next.repeats || content == ""):
		pg.cutShort = fmt.Sprintf("the cursor repeats on page %d of %s", h.Pages+1, pg.model.follow.label)
		return next
	}
	req, members, err := pg.cursorRequest(cursor, h.Members)
	if err == nil {
		h = history{Pages: h.Pages + 1, Contents: withDigest(h.Contents, content), Cursors: withDigest(h.Cursors, digest), Members: members}
		h.attach(req, from)
		if stays {
			req.Key = strconv.Itoa(h.Pages)
		}
	}
	next.add(pg, req, err)
	return next
}

// apiError returns the error that a JSON answer gives in place of its data, as
// GraphQL and MediaWiki do under the status 200. It would pass for the last page.
func apiError(resp *components.Response) error {
	if !isJSON(resp.Body) {
		return nil
	}
	for _, path := range []string{"errors.0.message", "errors.0", "error.message", "error.info", "error"} {
		if found := gjson.Get(resp.Text(), path); found.Str != "" || found.IsObject() && len(found.Map()) > 0 {
			return fmt.Errorf("the answer has no items, but the error %.200q", found.String())
		}
	}
	return nil
}
