package sender_test

import (
	"context"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/sender"
)

func TestADirectLoginKnowsItsPageAndItsSites(t *testing.T) {
	logins := 0
	web := components.SendFunc(func(_ context.Context, req *components.Request) (*components.Response, error) {
		resp := &components.Response{Request: req, URL: req.URL, StatusCode: http.StatusOK, Body: []byte(req.Header.Get("Authorization"))}
		if req.URL == "https://app.test/orders" && logins < 2 {
			resp.StatusCode, resp.Header = http.StatusFound, http.Header{"Location": {"https://id.test/login?next=orders"}}
		}
		return resp, nil
	})
	session := sender.Session(web, func(ctx context.Context, s components.HTTPSender) (http.Header, error) {
		for _, url := range []string{"https://id.test/login", "https://app.test/"} {
			_, err := sender.Direct(s).Send(ctx, &components.Request{URL: url})
			require.NoError(t, err)
		}
		logins++
		return http.Header{"Authorization": {"token"}}, nil
	}, nil)
	for url, want := range map[string]string{"https://app.test/orders": "token", "https://other.test/": ""} {
		resp, err := session.Send(t.Context(), &components.Request{URL: url})
		require.NoError(t, err)
		assert.Equal(t, want, resp.Text(), url)
	}
	assert.Equal(t, 2, logins, "a redirect to the login page is a lapse")
}
