package parser

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/trawl/trawl/components"
)

// A place is where a request holds its cursor or its page number.
type place struct {
	name   string // of a parameter, or a path into a JSON body
	inBody bool
}

// everyMember is the name by which each member of an object goes in its own place.
const everyMember = "*"

// cutPlace takes ::param(NAME) or ::body(PATH) off the end of a selector.
func cutPlace(text string) (selector string, at *place, err error) {
	for _, suffix := range []string{"::param(", "::body("} {
		selector, rest, found := strings.Cut(text, suffix)
		if !found {
			continue
		}
		name, closed := strings.CutSuffix(strings.TrimSpace(rest), ")")
		at = &place{name: strings.Trim(name, ` "'`), inBody: suffix == "::body("}
		if !closed || at.name == "" {
			err = errMisplacedCursor
		}
		return selector, at, err
	}
	return text, nil, nil
}

var errMisplacedCursor = errors.New("::param(NAME) belongs at the end of the selector of links to follow, as does ::body(PATH)")

func isJSON(body []byte) bool {
	body = bytes.TrimSpace(body)
	return len(body) > 0 && (body[0] == '{' || body[0] == '[')
}

// get returns the text that req has in the place.
func (p place) get(req *components.Request) (text string, found bool) {
	if p.inBody && isJSON(req.Body) {
		result := gjson.GetBytes(req.Body, p.name)
		return result.String(), result.Exists()
	}
	_, pairs := splitQuery(req.URL)
	if p.inBody {
		pairs = string(req.Body)
	}
	values, _ := url.ParseQuery(pairs) // it keeps the pairs that are well formed
	return values.Get(p.name), values.Has(p.name)
}

// set puts a JSON value in the place, or with nil empties it. All else stays as
// it is written.
func (p place) set(req *components.Request, value json.RawMessage) (err error) {
	switch {
	case !p.inBody:
		address, query := splitQuery(req.URL)
		req.URL = address + "?" + withPair(query, p.name, value)
	case len(req.Body) == 0:
		return fmt.Errorf("the page's request has no body to put %s in", p.name)
	case !isJSON(req.Body):
		req.Body = []byte(withPair(string(req.Body), p.name, value))
	case value == nil:
		req.Body, err = sjson.DeleteBytes(req.Body, p.name)
	default:
		req.Body, err = sjson.SetRawBytes(req.Body, p.name, value)
	}
	return err
}

func splitQuery(link string) (address, query string) {
	link, _, _ = strings.Cut(link, "#")
	address, query, _ = strings.Cut(link, "?")
	return address, query
}

// withPair replaces one parameter of a query or a form.
func withPair(encoded, name string, value json.RawMessage) string {
	pairs := slices.DeleteFunc(strings.Split(encoded, "&"), func(pair string) bool {
		key, _, _ := strings.Cut(pair, "=")
		key, _ = url.QueryUnescape(key)
		return pair == "" || key == name
	})
	if value != nil {
		pairs = append(pairs, url.QueryEscape(name)+"="+url.QueryEscape(plainText(value)))
	}
	return strings.Join(pairs, "&")
}

// plainText returns a JSON string's text, and any other value as it is written.
func plainText(value json.RawMessage) string {
	if result := gjson.ParseBytes(value); result.Type == gjson.String {
		return result.Str
	}
	return string(value)
}
