package main

import (
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/markup/maincontent"
)

// An example is a page with the text that it should give.
type example struct {
	ID, Kind, URL string
	Path          string `json:"page"`
	Text          string

	manual     *manual // if it is from one
	site       string
	page       *maincontent.Page
	importance float32
	lengths    []float32 // of each block, in words
	labels     []float32 // the share of each block that is in Text
	weights    []float32 // how much each block matters to the page's score
	scores     []float32 // from a model that did not learn from this site
}

// news is the Kind of the pages of the article benchmark. The others are WCXB's.
const news = "news"

// isHeldBack reports whether the page's site is in the fifth that no decision may rest on.
func (e *example) isHeldBack() bool {
	return e.manual == nil && sha256.Sum256([]byte(e.site))[0]%5 == 0
}

func (e *example) fold() int { return int(sha256.Sum256([]byte(e.site))[1]) % folds }

// loadExamples reads both sets from the folder of test data.
func loadExamples(dir string) ([]*example, error) {
	var all []*example
	if err := readJSON(filepath.Join(dir, "content", "cases.json.gz"), &all); err != nil {
		return nil, err
	}
	for _, e := range all {
		e.Path = filepath.Join(dir, "content", e.Path)
	}
	var articles map[string]struct{ ArticleBody, URL string }
	if err := readJSON(filepath.Join(dir, "articles", "ground-truth.json"), &articles); err != nil {
		return nil, err
	}
	for _, id := range slices.Sorted(maps.Keys(articles)) {
		path := filepath.Join(dir, "articles", "html", id+".html.gz")
		all = append(all, &example{ID: id, Kind: news, URL: articles[id].URL, Path: path, Text: articles[id].ArticleBody})
	}
	pages, err := manualExamples()
	if err != nil {
		return nil, err
	}
	all = append(all, pages...)
	for _, e := range all {
		if err := e.load(); err != nil {
			return nil, fmt.Errorf("page %s: %w", e.ID, err)
		}
	}
	return all, nil
}

func (e *example) load() error {
	address, err := url.Parse(e.URL)
	if err != nil {
		return err
	}
	if e.site, err = publicsuffix.EffectiveTLDPlusOne(address.Hostname()); err != nil {
		e.site = address.Hostname() // it is a suffix itself
	}
	body, err := readFile(e.Path)
	if err != nil {
		return err
	}
	resp := components.Response{Body: body, Header: http.Header{"Content-Type": {"text/html; charset=utf-8"}}}
	doc, err := resp.HTML()
	if err != nil {
		return err
	}
	if e.manual != nil {
		e.Text = e.manual.text(doc)
	}
	e.page = maincontent.Read(doc)
	e.label()
	return nil
}

func readJSON(path string, into any) error {
	data, err := readFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}

// readFile unpacks a file whose name ends in .gz.
func readFile(path string) ([]byte, error) {
	if !strings.HasSuffix(path, ".gz") {
		return os.ReadFile(path)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	r, err := gzip.NewReader(f)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(r)
}
