// Package shop is a small web shop to practise on. It gives the same answers
// on every run.
//
//	/, /page/2 … /page/5      all products, 12 to a page; /page/3 answers 503 once
//	/category/NAME[/page/2]   kitchen, garden, study and home
//	/product/NAME             a product, with JSON-LD and a picture
//	/help/, /help/TOPIC       shipping (with a table), returns and care
//	/deals                    drawn by a script, with a button#more
//	/login, /members/orders   a form with a CSRF token; pages turned by POST
//	/api/stock?date=DAY       JSON rows of strings; DAY is 2025-01-31 or 20250131
//	/design/2, /design/1      give the listings and products a second design, and the first again
//	/admin/                   forbidden by /robots.txt, which names /sitemap.xml
package shop

import (
	"cmp"
	"embed"
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"time"
)

// FlakyPath is the page that answers 503 the first time.
const FlakyPath = "/page/3"

//go:embed templates static
var files embed.FS

type shop struct {
	products   []Product
	flaked     atomic.Bool
	redesigned atomic.Bool
}

// Handler returns a shop with no sessions, whose flaky page has yet to fail.
func Handler() http.Handler {
	s := &shop{products: Products()}
	m := &members{left: map[string]int{}}
	mux := http.NewServeMux()
	for pattern, handler := range map[string]http.HandlerFunc{
		"GET /{$}":                             s.listing,
		"GET /page/{page}":                     s.listing,
		"GET /category/{category}":             s.listing,
		"GET /category/{category}/page/{page}": s.listing,
		"GET /product/{name}":                  s.product,
		"GET /images/{name}":                   s.image,
		"GET /design/{number}":                 s.design,
		"GET /help/{$}":                        plain("help", "Help"),
		"GET /help/shipping":                   plain("shipping", "Shipping"),
		"GET /help/returns":                    plain("returns", "Returns"),
		"GET /help/care":                       plain("care", "Care"),
		"GET /deals":                           plain("deals", "Deals"),
		"GET /admin/":                          plain("admin", "Staff only"),
		"GET /login":                           m.form,
		"POST /login":                          m.login,
		"GET /members/orders":                  m.orders,
		"POST /members/orders":                 m.orders,
		"GET /api/stock":                       stock,
		"GET /api/deals":                       deals,
		"GET /robots.txt":                      robots,
		"GET /sitemap.xml":                     s.sitemap,
		"GET /static/{name}":                   http.FileServerFS(files).ServeHTTP,
		"GET /":                                notFound,
	} {
		mux.Handle(pattern, handler)
	}
	return mux
}

// Start serves a new shop on a loopback address until stop is called. An empty
// addr takes any port, and one with no host, such as ":8080", 127.0.0.1. The
// URL has no slash at its end.
func Start(addr string) (url string, stop func(), err error) {
	host, port, err := net.SplitHostPort(cmp.Or(addr, ":0"))
	if err != nil {
		return "", nil, fmt.Errorf("start the shop: %w; write it like 127.0.0.1:8080", err)
	}
	if host == "" || strings.EqualFold(host, "localhost") {
		host = "127.0.0.1"
	}
	if !net.ParseIP(host).IsLoopback() {
		return "", nil, fmt.Errorf("start the shop: %s is not a loopback address; use 127.0.0.1", host)
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(host, port))
	if err != nil {
		return "", nil, fmt.Errorf("start the shop: %w", err)
	}
	server := &http.Server{Handler: Handler(), ReadHeaderTimeout: 10 * time.Second}
	done := make(chan struct{})
	go func() {
		defer close(done)
		_ = server.Serve(listener) // it only ever ends with an error, at stop
	}()
	return "http://" + listener.Addr().String(), func() {
		server.Close()
		<-done
	}, nil
}
