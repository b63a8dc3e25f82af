package sender

import (
	"context"
	"fmt"
	"net/http"
	"net/url"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/parser"
	"github.com/trawl/trawl/internal/web/weburl"
)

// FormLogin returns a Login that fetches a page, fills in its form and submits
// it with its hidden fields, such as a CSRF token. An empty selector picks the
// form that has the fields named in values.
func FormLogin(pageURL, selector string, values url.Values) Login {
	return func(ctx context.Context, s components.HTTPSender) (http.Header, error) {
		page, err := s.Send(ctx, &components.Request{URL: pageURL})
		if err != nil {
			return nil, err
		}
		submit, err := parser.Form(page, selector, values)
		if err != nil {
			// A form may come with a 401, so the status matters only without one.
			if failed := statusError(page); failed != nil {
				return nil, failed
			}
			return nil, err
		}
		from, _ := weburl.Parse(page.URL)
		to, err := weburl.Parse(submit.URL)
		if err != nil {
			return nil, fmt.Errorf("the form's action: %w", err)
		}
		if weburl.Downgrades(from, to) {
			return nil, fmt.Errorf("the form would send the password unencrypted, to %s", to.Origin())
		}
		// As a browser does, since CSRF checks ask for it.
		submit = withHeader(submit, http.Header{"Origin": {from.Origin()}})
		submit.Seed, submit.Referer = pageURL, page.URL
		_, err = s.Send(ctx, submit)
		return nil, err
	}
}
