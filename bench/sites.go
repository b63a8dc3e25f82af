package main

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
)

// folder serves the HTML files under dir. Other files are not found, so that
// nobody gains by knowing what not to download.
func folder(dir string) (site, error) {
	responses, files := map[string][]byte{}, os.DirFS(dir)
	err := fs.WalkDir(files, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(name) != ".html" {
			return err
		}
		body, err := fs.ReadFile(files, name)
		if err == nil && !utf8.Valid(body) { // the header says UTF-8, and Colly reads no meta tag
			encoding, _, _ := charset.DetermineEncoding(body, "")
			body, err = encoding.NewDecoder().Bytes(body)
		}
		responses[(&url.URL{Path: "/" + name}).EscapedPath()] = respond(nil, "", body)
		return err
	})
	return fixed(responses), err
}

// newsPages returns real news pages, gzipped.
func newsPages() (pages [][]byte, err error) {
	data := os.Getenv("TRAWL_TESTDATA")
	if data == "" {
		return nil, fmt.Errorf("TRAWL_TESTDATA is not set: %w", fs.ErrNotExist)
	}
	dir := filepath.Join(data, "articles", "html")
	files, err := os.ReadDir(dir)
	for _, file := range files {
		page, err := os.ReadFile(filepath.Join(dir, file.Name()))
		if err != nil {
			return nil, err
		}
		pages = append(pages, page)
	}
	return pages, err
}

// news serves gzipped pages, as they are, under count paths.
func news(pages [][]byte, count int) (s site, paths []string) {
	responses := map[string][]byte{}
	for i, body := range pages {
		response := respond(nil, "Content-Encoding: gzip\r\n", body)
		for n := i; n < count; n += len(pages) {
			responses[fmt.Sprint("/story/", n)] = response
		}
	}
	for n := range len(responses) {
		paths = append(paths, fmt.Sprint("/story/", n))
	}
	return fixed(responses), paths
}

// linked serves count small pages from /page/0. Each links to the first page,
// its parent, its ten children if it has any, and two pages from all over the site.
func linked(count int) site {
	return func(target string, buf []byte) []byte {
		number := strings.TrimPrefix(target, "/page/")
		n, err := strconv.Atoi(number)
		if err != nil || n >= count {
			return notFound
		}
		body := make([]byte, 0, 1<<10)
		for _, part := range [...]string{
			"<!DOCTYPE html>\n<html><head><title>Page ", number, "</title></head>\n<body><h1>Heading ", number,
			"</h1>\n<p>A small page, with a line of text and a few links to others like it.</p>\n<ul>\n",
		} {
			body = append(body, part...)
		}
		link := func(to int) {
			body = append(strconv.AppendInt(append(body, `<li><a href="/page/`...), int64(to), 10), "\">More</a></li>\n"...)
		}
		for _, to := range [...]int{0, max(n-1, 0) / 10, (n*7919 + 1) % count, (n*104729 + 2) % count} {
			link(to)
		}
		for child := 10*n + 1; child <= 10*n+10 && child < count; child++ {
			link(child)
		}
		return respond(buf, "", append(body, "</ul></body></html>\n"...))
	}
}

// throttled is a site that, after each burst of answers, refuses the next request
// and all others for a second.
func throttled(s site, burst int) site {
	var mu sync.Mutex
	var served int
	var shut time.Time
	return func(target string, buf []byte) []byte {
		mu.Lock()
		defer mu.Unlock()
		if target == "/robots.txt" { // a crawl begins, and owes nothing for the last
			served = 0
		}
		if served == burst {
			served, shut = 0, time.Now()
		}
		if time.Since(shut) < time.Second {
			return tooMany
		}
		served++
		return s(target, buf)
	}
}

func distant(s site, latency time.Duration) site {
	return func(target string, buf []byte) []byte {
		defer time.Sleep(latency)
		return s(target, buf)
	}
}

const product = `<li class="col-6 col-md-4 col-lg-3">
  <article class="product">
    <div class="picture"><a href="../../product/%[1]d"><img src="/media/%[1]d.jpg" alt="Product %[1]d" class="thumbnail"></a></div>
    <p class="rating"><i class="star"></i><i class="star"></i><i class="star"></i> <span class="reviews">%[2]d</span> reviews</p>
    <h3><a href="../../product/%[1]d" title="Product %[1]d">Product %[1]d, in oak &amp; steel</a></h3>
    <div class="offer">
      <p class="price">$%[3]d.%02[4]d</p>
      <p class="stock" data-stocked="%[5]t"><i class="icon"></i> Ships in two days</p>
      <p class="added">Added <time datetime="%[6]s">lately</time></p>
      <form><button type="submit" class="btn btn-primary">Add to basket</button></form>
    </div>
  </article>
</li>
`

// A frame is what stands before and after a listing on its page.
type frame struct{ before, after string }

const categories = 50

// bareFrame is a head and a menu.
func bareFrame() ([]frame, error) {
	var menu strings.Builder
	for c := range categories {
		fmt.Fprintf(&menu, "<li><a href=\"/category/%d/1\">Category %[1]d</a></li>\n", c)
	}
	return []frame{{`<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><title>Category 10</title><link rel="stylesheet" href="/shop.css"></head>
<body><header><a href="/">Shop</a></header><aside><ul class="menu">` + menu.String() + `</ul></aside>`, "</body></html>"}}, nil
}

// realFrames are the news pages, each cut at the end of its body. One with a base
// would send the listing's links elsewhere.
func realFrames() (frames []frame, err error) {
	pages, err := newsPages()
	for _, packed := range pages {
		z, err := gzip.NewReader(bytes.NewReader(packed))
		if err != nil {
			return nil, err
		}
		page, err := io.ReadAll(z)
		if err != nil {
			return nil, err
		}
		if at := bytes.LastIndex(page, []byte("</body>")); at >= 0 && !bytes.Contains(bytes.ToLower(page), []byte("<base")) {
			frames = append(frames, frame{string(page[:at]), string(page[at:])})
		}
	}
	return frames, err
}

// shop serves categories of listing pages, with 20 products on each, and returns
// the path of each category's first page.
func shop(frames []frame, pages int) (s site, paths []string) {
	responses := map[string][]byte{}
	for n := range categories * pages {
		category, page, around := n/pages, n%pages+1, frames[n%len(frames)]
		body := []byte(around.before + `<main><ol class="row">`)
		for id := 20 * n; id < 20*n+20; id++ {
			added := time.Unix(1_700_000_000+int64(id)*613, 0).UTC().Format(time.RFC3339)
			body = fmt.Appendf(body, product, id, id%977, 1+id%499, id%100, id%7 > 0, added)
		}
		body = append(body, `</ol><ul class="pager">`...)
		if page < pages {
			body = fmt.Appendf(body, `<li class="next"><a href="%d">Next</a></li>`, page+1)
		}
		path := fmt.Sprintf("/category/%d/%d", category, page)
		if responses[path] = respond(nil, "", append(body, "</ul></main>"+around.after...)); page == 1 {
			paths = append(paths, path)
		}
	}
	return fixed(responses), paths
}
