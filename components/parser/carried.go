package parser

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/record/row"
)

// carriedVar is the name in a request's Vars of the typed values that it carries.
const carriedVar = "trawl:carried"

type carriedField struct {
	Name  string          `json:"n"`
	Kind  components.Kind `json:"k,omitzero"`
	Value packed          `json:"v"`
}

// carrying returns the Vars for a request that carries values down from a page.
func carrying(from *components.Request, values components.Record) map[string]string {
	vars := map[string]string{}
	maps.Copy(vars, from.Vars)
	delete(vars, historyVar)
	fields := make([]carriedField, len(values))
	for i, f := range values {
		fields[i], vars[f.Name] = carriedField{f.Name, f.Kind, pack(f.Value)}, row.Text(f)
	}
	text, _ := json.Marshal(fields) // pack leaves only what JSON can hold
	vars[carriedVar] = string(text)
	return vars
}

// Carried returns a parser whose items begin with the values that [Children]
// carried down to their page. One whose name the item has too is called
// parent_NAME. The values are also the request's Vars, as text.
func Carried(inner components.ResponseParser[components.Record]) components.ResponseParser[components.Record] {
	return &childParser{inner}
}

type childParser struct {
	inner components.ResponseParser[components.Record]
}

func (p *childParser) Unwrap() components.ResponseParser[components.Record] { return p.inner }

func (p *childParser) Parse(ctx context.Context, resp *components.Response) (components.Parsed[components.Record], error) {
	parsed, err := p.inner.Parse(ctx, resp)
	if resp.Request == nil || resp.Request.Vars[carriedVar] == "" {
		return parsed, err
	}
	text := resp.Request.Vars[carriedVar]
	var fields []carriedField
	if bad := json.Unmarshal([]byte(text), &fields); bad != nil {
		return components.Parsed[components.Record]{}, fmt.Errorf("the carried values: %w", bad)
	}
	carried := make(components.Record, len(fields))
	for i, f := range fields {
		carried[i] = components.Field{Name: f.Name, Kind: f.Kind, Value: f.Value.unpack()}
	}
	for i, item := range parsed.Items {
		parsed.Items[i] = WithParent(carried, item)
	}
	// Two parents that share a page each get all that follows it.
	for _, req := range parsed.Follow {
		req.Key = digestOf(text) + req.Key
		req.Priority = max(req.Priority, resp.Request.Priority)
	}
	return parsed, err
}

// WithParent returns the item that [Carried] makes of a parent's values and a child's.
func WithParent(parent, child components.Record) components.Record {
	item := slices.Concat(parent, child)
	for i := range parent {
		for isRepeated(item, i) {
			item[i].Name = "parent_" + item[i].Name
		}
	}
	return item
}

func isRepeated(item components.Record, i int) bool {
	for k, f := range item {
		if k != i && f.Name == item[i].Name {
			return true
		}
	}
	return false
}
