package job

import (
	"errors"
	"net/url"
	"reflect"
	"slices"
	"time"

	"github.com/trawl/trawl/components/browser"
	"github.com/trawl/trawl/components/sender"
)

// A Step is a [browser.Step]. One of its first five settings is given.
type Step struct {
	Fill   Selector `key:"fill"`
	Click  Selector `key:"click"`
	Press  string   `key:"press"` // a key
	Select Selector `key:"select"`
	Wait   Selector `key:"wait"`

	With     *string  `key:"with"` // the text to fill in, or the option to select
	In       Selector `key:"in"`   // where to press; by default the element that has the focus
	Optional bool     `key:"optional"`
}

func (s Step) check() error {
	takesText := s.Fill != "" || s.Select != ""
	switch {
	case count(s.Fill != "")+count(s.Click != "")+count(s.Press != "")+count(s.Select != "")+count(s.Wait != "") != 1:
		return errors.New("a step is one of fill, click, press, select and wait; start each with a -")
	case takesText && s.With == nil:
		return errors.New("fill and select take a selector, and need their text under the key with")
	case !takesText && s.With != nil:
		return errors.New("with is only for fill and select")
	case s.Press == "" && s.In != "":
		return errors.New("in is only for press")
	}
	return s.step().Check()
}

func (s Step) step() (step browser.Step) {
	var text string
	if s.With != nil {
		text = *s.With
	}
	switch {
	case s.Fill != "":
		step = browser.Fill(string(s.Fill), text)
	case s.Click != "":
		step = browser.Click(string(s.Click))
	case s.Press != "":
		step = browser.Press(string(s.In), s.Press)
	case s.Select != "":
		step = browser.Select(string(s.Select), text)
	default:
		step = browser.Wait(string(s.Wait))
	}
	if s.Optional {
		return step.Optional()
	}
	return step
}

func browserSteps(steps []Step) (all []browser.Step) {
	for _, s := range steps {
		all = append(all, s.step())
	}
	return all
}

// step reads a mapping as a step.
func (l *loader) step(n node) (s Step) {
	before := len(l.errs)
	l.keys(reflect.ValueOf(&s).Elem(), n)
	if len(l.errs) == before && !l.lenient {
		if err := s.check(); err != nil {
			l.fail(n, "%w", err)
		}
	}
	return s
}

// checkSteps reports a login or a step that could not work.
func (j *Job) checkSteps() error {
	var errs []error
	steps := j.Steps
	if l := j.Login; l != nil {
		steps = slices.Concat(steps, l.Steps)
		switch {
		case l.URL == "" || len(l.Values)+len(l.Steps) == 0:
			errs = append(errs, errors.New("login: it needs the url of the form, and its values or the steps to take"))
		case len(l.Steps) > 0 && (len(l.Values) > 0 || l.Form != ""):
			errs = append(errs, errors.New("login: give either form and values, or steps"))
		case len(l.Steps) == 0 && len(l.Headers) > 0:
			errs = append(errs, errors.New("login: its headers come from the browser's storage, so they need steps"))
		}
	}
	for _, s := range steps {
		errs = append(errs, s.check())
	}
	return errors.Join(errs...)
}

// login returns the job's way to log in, which it must have.
func (j *Job) login() sender.Login {
	l := j.Login
	if len(l.Steps) > 0 {
		return browser.Login(l.URL, browserSteps(l.Steps), &browser.LoginOptions{
			Headers: l.Headers, Path: j.Browser, Timeout: time.Duration(orNone(j.RenderTimeout)),
		})
	}
	values := url.Values{}
	for name, value := range l.Values {
		values.Set(name, value)
	}
	return sender.FormLogin(l.URL, string(l.Form), values)
}
