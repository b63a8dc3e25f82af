package parser

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"time"

	"github.com/trawl/trawl/components"
)

// A partialItem is the payload that carries a listing's values to the detail page.
// It is stored with the job.
type partialItem struct {
	Version int               `json:"listing_item"`
	Values  map[string]packed `json:"values"`
}

const partialItemVersion = 1

// detailLink returns the request for the detail page that a block links to, or nil.
func (pg *page) detailLink(block match) (*components.Request, error) {
	if pg.model.detail == nil || pg.model.detail.isTemplate() {
		return nil, nil
	}
	matches, err := pg.all(pg.model.detail, block)
	var req *components.Request
	for i := 0; i < len(matches) && req == nil && err == nil; i++ {
		var link string
		if link, err = pg.link(matches[i]); link != "" {
			req = &components.Request{URL: link}
		} else if p, ok := pg.postbackOf(matches[i]); ok {
			req, err = pg.postbackRequest(p)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("detail link: %w", err)
	}
	return req, nil
}

// detailFromFields is detailLink for a template. If there is a link, it clears
// the values that the detail page is to give.
func (pg *page) detailFromFields(values []any) (*components.Request, error) {
	links, err := pg.templateLinks(pg.model.detail, recordOf(pg.model.fields, values))
	if err != nil {
		return nil, fmt.Errorf("detail link: %w", err)
	}
	if len(links) == 0 {
		return nil, nil
	}
	for i, f := range pg.model.fields {
		if f.waitsForDetail() && !pg.model.detail.template.names(f.spec.Name) {
			values[i] = nil
		}
	}
	return &components.Request{URL: links[0]}, nil
}

// waitsForDetail reports whether the field is read from the detail page, if the
// block has one.
func (f *field) waitsForDetail() bool { return f.spec.From == "" && f.source.extract != nil }

// carry has a detail page's request take the listing's values along.
func (pg *page) carry(req *components.Request, values []any) error {
	partial := partialItem{partialItemVersion, map[string]packed{}}
	for i, f := range pg.model.fields {
		if values[i] != nil {
			partial.Values[f.spec.Name] = pack(values[i])
		}
	}
	// Detail pages go first, so that half-built items do not pile up.
	from := pg.request()
	req.Label, req.Priority, req.Vars, req.Detail = from.Label, from.Priority+1, varsWithoutHistory(from), true
	if err := req.SetPayload(partial); err != nil {
		return err
	}
	// Items that differ each get the page; the same item listed twice gets it once.
	sum := sha256.Sum256(req.Payload)
	req.Key = hex.EncodeToString(sum[:16])
	return nil
}

// listingValues returns the listing's values if resp is a detail page.
func (m *model) listingValues(resp *components.Response) ([]any, bool) {
	partial, ok := partialItemOf(resp)
	if !ok || m.detail == nil {
		return nil, false
	}
	values := make([]any, len(m.fields))
	for i, f := range m.fields {
		values[i] = partial.Values[f.spec.Name].unpack()
	}
	return values, true
}

// partialItemOf returns the item that a detail page completes.
func partialItemOf(resp *components.Response) (partial partialItem, ok bool) {
	if resp.Request == nil || len(resp.Request.Payload) == 0 {
		return partial, false
	}
	partial, err := components.Payload[partialItem](resp)
	return partial, err == nil && partial.Version == partialItemVersion // else it is the user's own payload
}

// packed is a value that comes back from JSON with its Go type. At most one
// field is set.
type packed struct {
	Text  *string         `json:"s,omitzero"`
	Int   *int64          `json:"i,omitzero"`
	Uint  *uint64         `json:"u,omitzero"`
	Float *float64        `json:"f,omitzero"`
	Bool  *bool           `json:"b,omitzero"`
	Time  *time.Time      `json:"t,omitzero"`
	List  []packed        `json:"l,omitzero"`
	JSON  json.RawMessage `json:"j,omitzero"`
}

func pack(v any) (p packed) {
	switch v := v.(type) {
	case nil:
	case string:
		p.Text = &v
	case int64:
		p.Int = &v
	case uint64:
		p.Uint = &v
	case float64:
		p.Float = &v
	case bool:
		p.Bool = &v
	case time.Time:
		p.Time = &v
	case []any:
		p.List = make([]packed, len(v))
		for i, element := range v {
			p.List[i] = pack(element)
		}
	default:
		p.JSON = json.RawMessage(match{value: v}.text(typeJSON))
	}
	return p
}

func (p packed) unpack() any {
	switch {
	case p.Text != nil:
		return *p.Text
	case p.Int != nil:
		return *p.Int
	case p.Uint != nil:
		return *p.Uint
	case p.Float != nil:
		return *p.Float
	case p.Bool != nil:
		return *p.Bool
	case p.Time != nil:
		return *p.Time
	case p.JSON != nil:
		return p.JSON
	case p.List == nil:
		return nil
	}
	list := make([]any, len(p.List))
	for i, element := range p.List {
		list[i] = element.unpack()
	}
	return list
}
