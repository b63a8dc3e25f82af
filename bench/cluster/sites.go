package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"strconv"
	"sync/atomic"
	"time"
)

// page returns a page of an endless site. The first few link to many, so that
// there is work at once, and each of the rest to one new page and two old ones.
func page(url string) []byte {
	const width = 100
	n, err := strconv.Atoi(path.Base(url))
	if err != nil {
		return []byte("<p>A page with no links")
	}
	body := fmt.Appendf(nil, `<a href="/0">home</a><a href="/%d">back</a><a href="/%d">next</a>`, max(n-width, 0), n+width)
	for i := 1; n == 0 && i < width; i++ {
		body = fmt.Appendf(body, `<a href="/%d">more</a>`, i)
	}
	return body
}

// sites are servers on loopback that count the pages they have answered.
type sites struct {
	seeds   []string
	servers []*httptest.Server
	pages   atomic.Int64
	begun   atomic.Int64 // the sites that have given their first page
}

func serve(hosts int, latency time.Duration) *sites {
	s := &sites{}
	for range hosts {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/robots.txt" {
				http.NotFound(w, r)
				return
			}
			time.Sleep(latency)
			w.Header().Set("Content-Type", "text/html")
			_, _ = w.Write(page(r.URL.Path))
			s.pages.Add(1)
			if r.URL.Path == "/0" {
				s.begun.Add(1)
			}
		}))
		s.servers, s.seeds = append(s.servers, server), append(s.seeds, server.URL+"/0")
	}
	return s
}

func (s *sites) close() {
	for _, server := range s.servers {
		server.Close()
	}
}
