package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp/kb"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/selector"
)

// A Step is one thing that a reader does on a page. It waits until the page is
// done and shows an element that its selector matches, in a frame or a shadow
// root too, and acts on the first such. It fails the page if none comes.
type Step struct {
	action, selector string
	text             string // it may be a password, so no error quotes it
	optional         bool
}

// Fill replaces the text in a field, as typing does.
func Fill(selector, text string) Step { return Step{action: "fill", selector: selector, text: text} }

// Click clicks an element once.
func Click(selector string) Step { return Step{action: "click", selector: selector} }

// Press presses a key, such as "Enter", "Tab", "ArrowDown" or "a", in an element.
// An empty selector means the element that has the focus, as one just filled does.
func Press(selector, key string) Step { return Step{action: "press", selector: selector, text: key} }

// Select picks the option of a select element that has this value or label.
func Select(selector, option string) Step {
	return Step{action: "select", selector: selector, text: option}
}

// Wait only waits for its element.
func Wait(selector string) Step { return Step{action: "wait", selector: selector} }

// Optional returns a step that is left out if the page is done and lacks its
// element, such as a click on a banner that only the first visit shows.
func (s Step) Optional() Step {
	s.optional = true
	return s
}

// A compiledStep is a Step that has been checked.
type compiledStep struct {
	Step
	name   string // for errors
	target *selector.Selector
	key    rune
}

// Check reports a bad selector or key.
func (s Step) Check() error {
	_, err := s.compile("the step")
	return err
}

func (s Step) compile(name string) (c compiledStep, err error) {
	c.Step, c.name = s, fmt.Sprintf("%s (%s)", name, strings.TrimSpace(s.action+" "+s.selector))
	c.target, err = compile(c.name, s.selector)
	switch {
	case err != nil:
	case s.action == "press":
		c.key = keyNamed(s.text)
		if c.key == 0 {
			err = fmt.Errorf("%s: no key is named %q; give one character, or a name such as Enter, Tab, Escape or ArrowDown", c.name, s.text)
		}
	case s.selector == "":
		err = fmt.Errorf("%s needs a selector", c.name)
	}
	return c, err
}

func compileSteps(steps []Step) ([]compiledStep, error) {
	compiled, errs := make([]compiledStep, len(steps)), make([]error, len(steps))
	for i, step := range steps {
		compiled[i], errs[i] = step.compile(fmt.Sprint("step ", i+1))
	}
	return compiled, errors.Join(errs...)
}

// keyNamed returns the rune by which package kb knows a key, or 0.
func keyNamed(name string) rune {
	if runes := []rune(name); len(runes) == 1 {
		return runes[0]
	}
	for r, key := range kb.Keys {
		if name != "" && (strings.EqualFold(key.Key, name) || r == ' ' && strings.EqualFold(name, "Space")) {
			return r
		}
	}
	return 0
}

// takeSteps takes the sender's steps once w's wait is over. It returns the
// watcher of what the last one began.
func (p *page) takeSteps(ctx context.Context, w *watcher) (_ *watcher, err error) {
	for _, step := range p.sender.steps {
		if w, err = p.takeStep(ctx, w, step); err != nil {
			return nil, err
		}
	}
	return w, nil
}

func (p *page) takeStep(ctx context.Context, w *watcher, step compiledStep) (*watcher, error) {
	var targets []cdp.BackendNodeID
	result, err := w.wait(ctx, goal{required: !step.optional, met: func(tree *node) (met bool, err error) {
		if step.target == nil {
			return true, nil
		}
		if targets, err = p.find(step.target, tree); err != nil {
			return false, err
		}
		answer, err := p.act(ctx, targets, "wait", "")
		return answer != unusable, err
	}})
	if err == nil && !result.met && !step.optional {
		err = cmp.Or(p.traffic.pageError(true), refusal("%s: the page showed nothing that matches in %s", step.name, p.sender.opts.Timeout))
	}
	if err != nil || !result.met || step.action == "wait" {
		return w, err
	}

	if p.login != nil && step.action == "fill" {
		p.login.noteFill(result.tree, targets)
	}
	p.navigation.Store(follow)
	if w, err = p.watch(ctx); err != nil {
		return nil, err
	}
	answer := ""
	if step.target != nil {
		if answer, err = p.act(ctx, targets, step.action, step.text); err != nil {
			return nil, err
		}
	}
	switch {
	case answer == "filled":
	case answer == unusable:
		err = fmt.Errorf("%s: the element went away: %w", step.name, components.ErrRetry)
	case answer != "":
		err = refusal("%s: %s", step.name, answer)
	case step.action == "fill":
		err = p.tab.do(ctx, onPage(input.InsertText, input.InsertTextParams{Text: step.text}))
	case step.action == "press":
		err = p.tab.press(ctx, step.key)
	}
	return w, err
}

func (t *tab) press(ctx context.Context, key rune) error {
	var events []task
	for _, event := range kb.Encode(key) {
		events = append(events, onPage(input.DispatchKeyEvent, *event))
	}
	return t.do(ctx, events...)
}
