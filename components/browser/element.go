package browser

import (
	"context"
	"encoding/json"
	"errors"
	"strconv"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/runtime"

	"github.com/trawl/trawl/components/selector"
)

// unusable is the answer of element.js for an element that is hidden, disabled or gone.
const unusable = "unusable"

// find returns the elements that s matches in tree. s may be nil.
func (p *page) find(s *selector.Selector, tree *node) ([]cdp.BackendNodeID, error) {
	if s == nil {
		return nil, nil
	}
	numbered, err := p.response(tree, true)
	if err != nil {
		return nil, err
	}
	found, err := s.Find(numbered)
	var ids []cdp.BackendNodeID
	for _, element := range found {
		text, _ := element.Attr(idAttr)
		if id, err := strconv.ParseInt(text, 10, 64); err == nil {
			ids = append(ids, cdp.BackendNodeID(id))
		}
	}
	return ids, err
}

// act has element.js act on the first of the elements that a reader could use,
// and returns its answer.
func (p *page) act(ctx context.Context, elements []cdp.BackendNodeID, action, text string) (string, error) {
	for _, id := range elements {
		answer, err := p.tab.callOn(ctx, id, action, text)
		if answer != unusable && !errors.Is(err, errRejected) {
			return answer, err
		}
	}
	return unusable, nil
}

func (t *tab) callOn(ctx context.Context, id cdp.BackendNodeID, arguments ...string) (string, error) {
	element, err := call(ctx, t, t.target, dom.ResolveNode, dom.ResolveNodeParams{BackendNodeID: id})
	if err != nil {
		return "", err
	}
	params := runtime.CallFunctionOnParams{FunctionDeclaration: jsElement, ObjectID: element.Object.ObjectID, ReturnByValue: new(true), UserGesture: new(true)}
	for _, text := range arguments {
		encoded, _ := json.Marshal(text) // a string always can be
		params.Arguments = append(params.Arguments, &runtime.CallArgument{Value: encoded})
	}
	out, err := call(ctx, t, t.target, runtime.CallFunctionOn, params)
	if err != nil {
		return "", err
	}
	return decodeResult[string](out.Result, out.ExceptionDetails)
}
