package shop

import (
	"cmp"
	"fmt"
	"html/template"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

const productsPerPage = 12

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"dollars": dollars,
		"lower":   strings.ToLower,
		"day":     func(t time.Time) string { return t.Format(time.DateOnly) },
	}).ParseFS(files, "templates/*.html"))
})

// A view is what a template is given.
type view map[string]any

func render(w http.ResponseWriter, status int, name string, v view) {
	var page strings.Builder
	if err := templates().ExecuteTemplate(&page, name, v); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	fmt.Fprint(w, page.String())
}

func plain(name, title string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { render(w, http.StatusOK, name, view{"Title": title}) }
}

func notFound(w http.ResponseWriter, _ *http.Request) {
	render(w, http.StatusNotFound, "missing", view{"Title": "Not found"})
}

// A page is one part of a long list. Previous and Next are zero at the ends.
type page[T any] struct {
	Rows                       []T
	Number, Of, Previous, Next int
}

// pageOf cuts out the page with this number, the first if that is empty.
func pageOf[T any](all []T, size int, number string) (page[T], bool) {
	n, err := strconv.Atoi(cmp.Or(number, "1"))
	pages := slices.Collect(slices.Chunk(all, size))
	if err != nil || n < 1 || n > len(pages) {
		return page[T]{}, false
	}
	return page[T]{pages[n-1], n, len(pages), n - 1, (n + 1) % (len(pages) + 1)}, true
}

// design switches between the shop's two designs. No page links to it, so no crawl does so.
func (s *shop) design(w http.ResponseWriter, r *http.Request) {
	number := r.PathValue("number")
	if number != "1" && number != "2" {
		notFound(w, r)
		return
	}
	s.redesigned.Store(number == "2")
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	fmt.Fprintf(w, "The shop now has design %s.\n", number)
}

// template returns the name of a page's template in the present design.
func (s *shop) template(name string) string {
	if s.redesigned.Load() {
		return name + " 2"
	}
	return name
}

func (s *shop) listing(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == FlakyPath && !s.flaked.Swap(true) {
		http.Error(w, "Busy. Please try again.", http.StatusServiceUnavailable)
		return
	}
	category := r.PathValue("category")
	products := slices.DeleteFunc(slices.Clone(s.products), func(p Product) bool {
		return category != "" && category != strings.ToLower(p.Category)
	})
	shown, ok := pageOf(products, productsPerPage, r.PathValue("page"))
	if !ok {
		notFound(w, r)
		return
	}
	title, base := "All products", ""
	if category != "" {
		title, base = products[0].Category, "/category/"+category
	}
	link := func(n int) string {
		if n == 1 {
			return cmp.Or(base, "/")
		}
		return fmt.Sprintf("%s/page/%d", base, n)
	}
	render(w, http.StatusOK, s.template("listing"), view{
		"Title": title, "Count": len(products), "Page": shown, "Previous": link(shown.Previous), "Next": link(shown.Next),
	})
}

func (s *shop) product(w http.ResponseWriter, r *http.Request) {
	i := slices.IndexFunc(s.products, func(p Product) bool { return p.Path == r.URL.Path })
	if i < 0 {
		notFound(w, r)
		return
	}
	p := s.products[i]
	availability := "https://schema.org/InStock"
	if p.Stock == 0 {
		availability = "https://schema.org/OutOfStock"
	}
	render(w, http.StatusOK, s.template("product"), view{"Title": p.Name, "Description": p.Description, "Product": p, "Data": view{
		"@context": "https://schema.org", "@type": "Product",
		"name": p.Name, "sku": p.SKU, "description": p.Description, "image": origin(r) + p.Image,
		"offers":          view{"@type": "Offer", "price": p.Price, "priceCurrency": "USD", "availability": availability},
		"aggregateRating": view{"@type": "AggregateRating", "ratingValue": p.Rating, "bestRating": 5},
	}})
}

func (s *shop) image(w http.ResponseWriter, r *http.Request) {
	i := slices.IndexFunc(s.products, func(p Product) bool { return p.Image == r.URL.Path })
	if i < 0 {
		notFound(w, r)
		return
	}
	outlines := map[string]string{
		"pot":   "M56 96h48c10-18 6-42-8-52H64c-6 4-10 11-12 19L38 50l-6 4 19 28zM74 34h12v7H74zM106 52c26-6 28 32 4 32v-7c15-1 12-22-1-18z",
		"cup":   "M50 40h52v42a14 14 0 0 1-14 14H64a14 14 0 0 1-14-14zM102 48c26-2 26 34 0 32v-7c16 1 16-19 0-18z",
		"book":  "M54 24h6v72h-6zM63 24h40a4 4 0 0 1 4 4v64a4 4 0 0 1-4 4H63zM72 40v12h26V40z",
		"lamp":  "M66 22h28l14 36H52zM77 60h6v28h-6zM62 96c0-11 36-11 36 0z",
		"plant": "M60 66h40l-6 30H66zM80 63c-12-16-8-32 0-42 8 10 12 26 0 42zM75 63c-14-2-24-12-25-26 13 3 21 12 25 26zM85 63c4-14 12-23 25-26-1 14-11 24-25 26z",
	}
	w.Header().Set("Content-Type", "image/svg+xml")
	fmt.Fprintf(w, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 160 120" fill="%s">`+
		`<rect width="160" height="120" opacity=".16"/><path d="%s"/></svg>`, s.products[i].colour, outlines[s.products[i].drawing])
}

func origin(r *http.Request) string {
	if r.TLS != nil {
		return "https://" + r.Host
	}
	return "http://" + r.Host
}
