package cookies_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/cookies"
)

// ownSender speaks HTTP by itself, and shares its cookies with the senders around it.
type ownSender struct{ jar cookies.Jar }

func (s *ownSender) Send(ctx context.Context, req *components.Request) (*components.Response, error) {
	out, err := http.NewRequestWithContext(ctx, req.Method, req.URL, bytes.NewReader(req.Body))
	if err != nil {
		return nil, err
	}
	place := cookies.PlaceOf(req.URL)
	jar := cookies.For(ctx, place, &s.jar)
	out.Header.Set("Cookie", jar.Header(place, req.Header["Cookie"]))
	in, err := http.DefaultTransport.RoundTrip(out)
	if err != nil {
		return nil, err
	}
	defer in.Body.Close()
	jar.Store(place, in.Header["Set-Cookie"])
	body, err := io.ReadAll(in.Body)
	return &components.Response{Request: req, URL: req.URL, StatusCode: in.StatusCode, Header: in.Header, Body: body}, err
}

func ExampleFor() {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Set-Cookie", "visited=yes")
		fmt.Fprintf(w, "[%s]", r.Header.Get("Cookie"))
	}))
	defer site.Close()

	s, ctx := &ownSender{}, context.Background()
	for _, ctx := range []context.Context{ctx, ctx, cookies.With(ctx, &cookies.Jar{})} {
		if resp, err := s.Send(ctx, &components.Request{URL: site.URL}); err == nil {
			fmt.Println(resp.Text())
		}
	}
	// Output:
	// []
	// [visited=yes]
	// []
}
