package main

import (
	"cmp"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/trawl/trawl/factory/job"
	"github.com/trawl/trawl/factory/metrics"
)

// serveMetrics adds metrics to the observer in opts, and serves them until stop is called.
func serveMetrics(addr string, opts *job.Options) (stop func(), err error) {
	if !strings.Contains(addr, ":") {
		addr = ":" + addr
	}
	host, port, err := net.SplitHostPort(addr)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port))
	if err != nil {
		return nil, err
	}
	m := metrics.New()
	observe(opts, m.Observe)
	server := &http.Server{Handler: m, ReadHeaderTimeout: 10 * time.Second}
	go server.Serve(listener) //nolint:errcheck // it ends when it is closed
	return func() { server.Close() }, nil
}
