package parser

import (
	"cmp"
	"context"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/selector"
)

// Texts returns the text of each match of a selector. With [Follow], it is for
// a parser that is written as a function.
func Texts(resp *components.Response, selectorText string) ([]string, error) {
	s, err := selector.Compile(selectorText)
	if err != nil {
		return nil, err
	}
	nodes, err := s.Find(resp)
	var texts []string
	for _, n := range nodes {
		texts = append(texts, n.Text())
	}
	return texts, err
}

// Follow returns a request for each link that a selector picks, with a label
// and a state as [components.Request.WithState] gives them.
func Follow(resp *components.Response, selectorText, label string, state any) ([]*components.Request, error) {
	noItems := components.ParseFunc(func(context.Context, *components.Response) (none components.Parsed[struct{}], _ error) {
		return none, nil
	})
	parsed, err := Links(noItems, &LinkOptions{Selector: selectorText}).Parse(context.Background(), resp)
	for _, req := range parsed.Follow {
		err = cmp.Or(err, req.WithState(label, state).Err())
	}
	return parsed.Follow, err
}
