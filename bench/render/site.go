package main

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"strconv"
	"time"
)

const productsPerPage = 20

var (
	//go:embed site/page.html
	pageHTML []byte
	//go:embed site/app.js
	appJS []byte
	//go:embed site/app.css
	appCSS []byte
)

// newSite returns a shop whose pages are empty until a script has fetched their
// products. Every answer takes latency.
func newSite(latency time.Duration) http.Handler {
	const forGood = "public, max-age=31536000, immutable"
	mux := http.NewServeMux()
	mux.Handle("/products/{page}", file("text/html; charset=utf-8", "no-cache", pageHTML))
	mux.Handle("/static/app.js", file("text/javascript", forGood, bundle()))
	mux.Handle("/static/app.css", file("text/css", forGood, styles()))
	mux.Handle("/images/", file("image/png", forGood, picture()))
	mux.HandleFunc("/api/products/{page}", serveProducts)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(latency)
		mux.ServeHTTP(w, r)
	})
}

func file(contentType, cacheControl string, body []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		w.Header().Set("Cache-Control", cacheControl)
		_, _ = w.Write(body)
	}
}

func serveProducts(w http.ResponseWriter, r *http.Request) {
	type product struct {
		ID      int    `json:"id"`
		Name    string `json:"name"`
		Summary string `json:"summary"`
		Image   string `json:"image"`
		Cents   int    `json:"cents"`
	}
	page, _ := strconv.Atoi(r.PathValue("page"))
	var products []product
	for id := page * productsPerPage; len(products) < productsPerPage; id++ {
		products = append(products, product{
			ID: id, Name: fmt.Sprint("Kettle ", id), Image: fmt.Sprintf("/images/%d.png", id), Cents: 999 + 37*id,
			Summary: fmt.Sprintf("Holds %d cups, boils in %d minutes, and switches itself off.", 2+id%7, 2+id%3),
		})
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	_ = json.NewEncoder(w).Encode(map[string][]product{"products": products})
}

// bundle returns about 200 kB of script. As in a framework's bundle, every
// module is set up when the page starts, and most functions are never called.
func bundle() []byte {
	const module = `modules[%[1]d] = (exports => {
  const defaults = {name: "module%[1]d", limit: %[1]d, tags: ["a%[1]d", "b%[1]d"]};
  exports.create = options => ({...defaults, ...options, listeners: new Map()});
  exports.update = function (state, action) {
    if (action.type !== "set%[1]d") return state;
    return {...state, values: state.values.filter(v => v.id !== action.id).concat(action.value)};
  };
  exports.format = value => String(value).padStart(%[1]d %% 9, "0").replace(/\s+/g, " ");
  return exports;
})({});
`
	script := []byte("const modules = [];\n")
	for i := range 400 {
		script = fmt.Appendf(script, module, i)
	}
	return append(script, appJS...)
}

// styles returns about 30 kB of rules, few of which apply to any one page.
func styles() []byte {
	sheet := bytes.Clone(appCSS)
	for i := range 400 {
		sheet = fmt.Appendf(sheet, ".style%d > h3 a { color: #%06x; letter-spacing: 0.0%dem; text-decoration: none; }\n", i, i*9973, i%3)
	}
	return sheet
}

func picture() []byte {
	shades := image.NewGray(image.Rect(0, 0, 160, 120))
	for i := range shades.Pix {
		shades.Pix[i] = byte(i * i >> 9)
	}
	var out bytes.Buffer
	_ = png.Encode(&out, shades) // a buffer takes any write
	return out.Bytes()
}
