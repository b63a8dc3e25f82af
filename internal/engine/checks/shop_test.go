package checks_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/parser"
	"github.com/trawl/trawl/components/processor"
	"github.com/trawl/trawl/components/seeds"
	"github.com/trawl/trawl/components/store/sqlite"
	"github.com/trawl/trawl/factory"
	"github.com/trawl/trawl/persistence"
	"github.com/trawl/trawl/retry"
)

type product struct {
	ID    string  `json:"id" css:".id"`
	Name  string  `json:"name" css:".name"`
	Price float64 `json:"price" css:".price"`
}

// A shop is a made-up site: a home page, categories of some pages each, and a
// page for each product.
type shop struct {
	scheme, host string
	categories   map[string][]product
	perPage      int
	made         int

	itemClass string
	unpriced  bool // every price is 0
	robots    string
	faults    map[string]answer // by path and query
}

type answer func(*components.Request) *components.Response

func newShop(host string, perPage int, sizes map[string]int) *shop {
	s := &shop{host: host, categories: map[string][]product{}, perPage: perPage, itemClass: "product", faults: map[string]answer{}}
	for _, name := range slices.Sorted(maps.Keys(sizes)) {
		for range sizes[name] {
			s.categories[name] = append(s.categories[name], s.newProduct())
		}
	}
	return s
}

func (s *shop) newProduct() product {
	s.made++
	return product{ID: fmt.Sprint(s.host, "-", s.made), Name: fmt.Sprint("Thing ", s.made), Price: float64(s.made) + 0.5}
}

func (s *shop) products() []product {
	return slices.Concat(slices.Collect(maps.Values(s.categories))...)
}

func (s *shop) url(path string) string { return cmp.Or(s.scheme, "https") + "://" + s.host + path }

func pagePath(category string, page int) string {
	if page == 1 {
		return "/c/" + category
	}
	return fmt.Sprintf("/c/%s?page=%d", category, page)
}

// paths returns the path of every page of a listing.
func (s *shop) paths() (paths []string) {
	for _, name := range slices.Sorted(maps.Keys(s.categories)) {
		for page := 1; page == 1 || (page-1)*s.perPage < len(s.categories[name]); page++ {
			paths = append(paths, pagePath(name, page))
		}
	}
	return paths
}

func html(body string) *components.Response {
	return &components.Response{StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {"text/html"}}, Body: []byte(body)}
}

func (s *shop) framed(title, content string) *components.Response {
	return html(`<html><head><title>` + title + `</title><link rel="stylesheet" href="/shop.css"></head><body><header class="top">The ` + s.host +
		` shop</header><nav id="menu"><a href="/help">Help</a></nav><main>` + content + `</main><footer class="end">Open all night</footer></body></html>`)
}

func says(body string) answer {
	return func(*components.Request) *components.Response { return html(body) }
}

func status(code int) answer {
	return func(*components.Request) *components.Response { return &components.Response{StatusCode: code} }
}

func redirect(to string) answer {
	return func(*components.Request) *components.Response {
		return &components.Response{StatusCode: http.StatusFound, Header: http.Header{"Location": {to}}}
	}
}

// walls are the ways in which a page may be withheld behind an answer of 200 or a redirect.
var walls = map[string]answer{
	"bot check":               says(`<title>Just a moment...</title><h1>Checking your browser</h1><div id="challenge"></div>`),
	"check in another tongue": says(`<title>Tarkistus</title><h1>Odota hetki</h1><div class="ruutu">Vahvista pyyntö</div>`),
	"nothing":                 says(``),
	"login":                   redirect("/login"),
	"consent":                 redirect("/consent?to=shop"),
	"another site":            redirect("https://parked.example/"),
}

func (s *shop) answer(req *components.Request, u *url.URL) *components.Response {
	if fault := s.faults[u.RequestURI()]; fault != nil {
		return fault(req)
	}
	kind, name, _ := strings.Cut(u.Path[1:], "/")
	switch kind {
	case "robots.txt":
		return &components.Response{StatusCode: http.StatusOK, Body: []byte(s.robots)}
	case "login":
		return s.framed("Sign in", `<form><input name="user"><input type="password"></form>`)
	case "consent":
		return html(`<title>Your choices</title><p>We use cookies.</p><button>Accept all</button>`)
	case "":
		var links string
		for _, name := range slices.Sorted(maps.Keys(s.categories)) {
			links += `<a class="go" href="` + pagePath(name, 1) + `">` + name + `</a>`
		}
		return s.framed("Home", links)
	case "c":
		page, _ := strconv.Atoi(cmp.Or(u.Query().Get("page"), "1"))
		return s.listing(name, page)
	}
	for _, p := range s.products() {
		if p.ID == name {
			return s.framed(p.Name, s.block(p)+`<p>`+strings.Repeat("It is very good. ", 20))
		}
	}
	return status(http.StatusNotFound)(req)
}

func (s *shop) block(p product) string {
	if s.unpriced {
		p.Price = 0
	}
	return fmt.Sprintf(`<div class="%s"><a class="more" href="/p/%s"><b class="id">%[2]s</b></a><h2 class="name">%s</h2><i class="price">%v</i></div>`,
		s.itemClass, p.ID, p.Name, p.Price)
}

func (s *shop) listing(category string, page int) *components.Response {
	all := s.categories[category]
	from := min((page-1)*s.perPage, len(all))
	var content strings.Builder
	for _, p := range all[from:min(from+s.perPage, len(all))] {
		content.WriteString(s.block(p))
	}
	if from == len(all) {
		content.WriteString(`<p class="none">Ei tuotteita</p>`)
	} else if from+s.perPage < len(all) {
		content.WriteString(`<a class="go" href="` + pagePath(category, page+1) + `">Next</a>`)
	}
	return s.framed(fmt.Sprint(category, " ", page), content.String())
}

// A job scrapes some shops, night after night.
type job struct {
	*require.Assertions
	dir     string
	shops   []*shop
	seeds   components.Seeds
	options trawl.Options
	parser  components.ResponseParser[product]
	output  string

	mu       sync.Mutex
	requests []string
}

func newJob(t require.TestingT, dir string, shops ...*shop) *job {
	j := &job{
		Assertions: require.New(t), dir: dir, shops: shops, output: "out.json",
		options: trawl.Options{Delay: trawl.None, Key: []string{"id"}, Store: sqlite.New(filepath.Join(dir, "job.trawl"))},
		parser:  parser.Struct[product](&parser.Options{Each: ".product", Follow: "a.go"}),
	}
	j.start(shops...)
	return j
}

// start makes the shops' home pages the seeds.
func (j *job) start(shops ...*shop) {
	var urls []string
	for _, s := range shops {
		urls = append(urls, s.url("/"))
	}
	j.seeds = seeds.URLs(urls...)
}

func (j *job) Send(_ context.Context, req *components.Request) (*components.Response, error) {
	j.mu.Lock()
	j.requests = append(j.requests, req.URL)
	j.mu.Unlock()
	u, err := url.Parse(req.URL)
	if err != nil {
		return nil, err
	}
	for _, s := range j.shops {
		if s.host == u.Host {
			return s.answer(req, u), nil
		}
	}
	return html("<title>For sale</title>"), nil
}

// A night is the result of one run.
type night struct {
	*trawl.Report
	err     error
	changes map[string][]string // the ids, by kind of change; none unless the run was good
}

func (j *job) run() night {
	j.requests = nil
	out := persistence.JSON[product](filepath.Join(j.dir, j.output))
	if strings.Contains(j.output, "{") {
		out = persistence.Files[product](filepath.Join(j.dir, j.output), persistence.AsJSON(), nil)
	}
	n, options := night{changes: map[string][]string{}}, j.options
	if options.Key != nil {
		options.Changes = components.PersistFunc(func(_ context.Context, changes []components.Record) error {
			for _, c := range changes {
				kind := c.Get("change").(string)
				n.changes[kind] = append(n.changes[kind], c.Get("id").(string))
			}
			return nil
		})
	}
	sender := retry.Wrap(j, retry.Constant(4, time.Millisecond))
	crawler, err := factory.New(sender, j.parser, processor.Unique(func(p product) string { return p.ID }), out).Pool(&options)
	j.NoError(err)
	n.Report, n.err = crawler.RunAndSave(context.Background(), j.seeds)
	return n
}

// quietly makes a run that must be good, and have nothing to say.
func (j *job) quietly() night {
	n := j.run()
	j.NoError(n.err)
	j.True(n.Good)
	return n
}

func (j *job) read(name string) (products []product) {
	data, err := os.ReadFile(filepath.Join(j.dir, name))
	j.NoError(err)
	j.NoError(json.Unmarshal(data, &products))
	return products
}

func ids(products []product) (all []string) {
	for _, p := range products {
		all = append(all, p.ID)
	}
	return all
}
