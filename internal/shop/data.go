package shop

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"html"
	"net/http"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

const dealsPerPage = 8

func robots(w http.ResponseWriter, r *http.Request) {
	fmt.Fprintf(w, "User-agent: *\nDisallow: /admin/\n\nSitemap: %s/sitemap.xml\n", origin(r))
}

// sitemap lists the products' pages.
func (s *shop) sitemap(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/xml")
	fmt.Fprintln(w, xml.Header+`<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">`)
	for _, p := range s.products {
		fmt.Fprintf(w, "  <url><loc>%s</loc><lastmod>%s</lastmod></url>\n",
			html.EscapeString(origin(r)+p.Path), p.Updated.Format(time.DateOnly))
	}
	fmt.Fprintln(w, "</urlset>")
}

func stock(w http.ResponseWriter, r *http.Request) {
	date, err := time.Parse("20060102", strings.ReplaceAll(r.FormValue("date"), "-", ""))
	if err != nil {
		sendJSON(w, http.StatusBadRequest, view{"error": "ask for a day, like ?date=2025-01-31"})
		return
	}
	var rows [][]string
	for _, row := range Stock(date) {
		change := "--"
		if row.Change != 0 {
			change = humanize.FormatInteger("+#,###.", int(row.Change))
		}
		rows = append(rows, []string{row.SKU, row.Name, humanize.Comma(row.Units), dollars(row.Price)[1:], change})
	}
	sendJSON(w, http.StatusOK, view{
		"date": date.Format(time.DateOnly), "fields": []string{"sku", "name", "units", "price", "change"}, "data": rows,
	})
}

func deals(w http.ResponseWriter, r *http.Request) {
	shown, ok := pageOf(Deals(), dealsPerPage, r.FormValue("page"))
	if !ok {
		sendJSON(w, http.StatusNotFound, view{"error": "no such page"})
		return
	}
	var rows []view
	for _, p := range shown.Rows {
		rows = append(rows, view{"name": p.Name, "price": dollars(p.Price), "url": p.Path, "image": p.Image})
	}
	sendJSON(w, http.StatusOK, view{"deals": rows, "more": shown.Next != 0})
}

func sendJSON(w http.ResponseWriter, status int, v view) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(v) // fails only when the client has gone
}
