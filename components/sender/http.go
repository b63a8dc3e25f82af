// Package sender holds the HTTP sender.
package sender

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"time"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/version"
)

// Options configure [HTTP].
type Options struct{}

// A Client is the HTTPSender that [HTTP] returns.
type Client struct{ transport http.Transport }

// HTTP returns a sender that makes real HTTP exchanges.
func HTTP(*Options) *Client { return &Client{transport: http.Transport{MaxIdleConnsPerHost: 64}} }

// Send makes one exchange.
func (c *Client) Send(ctx context.Context, req *components.Request) (*components.Response, error) {
	out, err := http.NewRequestWithContext(ctx, req.Method, req.URL, bytes.NewReader(req.Body))
	if err != nil {
		return nil, err
	}
	if req.Header != nil {
		out.Header = req.Header.Clone()
	}
	out.Header.Set("User-Agent", version.UserAgent())
	in, err := c.transport.RoundTrip(out)
	if err != nil {
		return nil, err
	}
	defer in.Body.Close()
	body, err := io.ReadAll(in.Body)
	if err != nil {
		return nil, err
	}
	return &components.Response{Request: req, URL: req.URL, StatusCode: in.StatusCode, Header: in.Header, Body: body, FetchedAt: time.Now()}, nil
}

// Close releases the connections.
func (c *Client) Close() error {
	c.transport.CloseIdleConnections()
	return nil
}
