package shop

import (
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// A Product is one thing that the shop sells.
type Product struct {
	SKU         string
	Name        string
	Category    string
	Description string
	Price       float64 // dollars
	Stock       int
	Rating      float64 // out of 5
	Updated     time.Time
	Path        string // of its page
	Image       string // the path of its picture

	colour, drawing string
}

// Products returns the catalogue, in the order of the listing.
func Products() []Product {
	goods := [...]struct {
		name, category, drawing, blurb string
		cents                          int
	}{
		{"Kettle", "Kitchen", "pot", "Boils a litre in three minutes, and whistles in tune.", 4900},
		{"Watering Can", "Garden", "pot", "A long spout reaches the back of the shelf.", 2400},
		{"Notebook", "Study", "book", "Lies flat, with 192 dotted pages.", 1200},
		{"Floor Lamp", "Home", "lamp", "Hand-spun shade on a solid brass stem.", 104900},
		{"Café Mug", "Kitchen", "cup", "Holds 350 ml and keeps it warm.", 1100},
		{"Herb Pot", "Garden", "plant", "Drains well, and comes with a saucer.", 900},
		{"Desk Lamp", "Study", "lamp", "Warm light, just where you point it.", 5800},
		{"Photo Album", "Home", "book", "Room for 200 prints between linen covers.", 2700},
		{"Teapot", "Kitchen", "pot", "Pours four cups without a drip.", 3200},
		{"Lantern", "Garden", "lamp", "Charges by day and glows until dawn.", 3600},
		{"Pen & Pencil Cup", "Study", "cup", "Heavy enough never to tip over.", 800},
		{"Fern Stand", "Home", "plant", "Lifts a plant into the light.", 4400},
		{"Recipe Book", "Kitchen", "book", "Wipe-clean pages for your own dishes.", 1800},
		{"Planter", "Garden", "plant", "Frost-proof, for a small tree.", 6500},
		{"Diary", "Study", "book", "A week to a page, starting when you do.", 1600},
		{"Jug", "Home", "pot", "For water, or for flowers.", 2100},
		{"Soup Cup", "Kitchen", "cup", "Wide enough for a spoon and a crust.", 1300},
		{"Seed Journal", "Garden", "book", "Remembers what you sowed, and where.", 1400},
		{"Desk Cactus", "Study", "plant", "Thrives on being forgotten.", 700},
		{"Bedside Lamp", "Home", "lamp", "Dims at a touch.", 3900},
	}
	finishes := [...]struct{ name, colour string }{{"Sage", "#6f9a83"}, {"Clay", "#c9744f"}, {"Indigo", "#4f64a0"}}
	slug := strings.NewReplacer(" & ", "-", " ", "-", "é", "e")

	products := make([]Product, len(goods)*len(finishes))
	for i := range products {
		// The two lengths share no factor, so every pairing comes up once.
		good, finish := goods[i%len(goods)], finishes[i%len(finishes)]
		name := finish.name + " " + good.name
		id := slug.Replace(strings.ToLower(name))
		products[i] = Product{
			SKU:         fmt.Sprintf("HL-%04d", 101+i),
			Name:        name,
			Category:    good.category,
			Description: good.blurb,
			Price:       float64(good.cents+[...]int{0, 150, 299}[i%3]) / 100,
			Stock:       (i*7 + 12) % 23,
			Rating:      float64(50-(i*11+3)%19) / 10,
			Updated:     day(i * 3),
			Path:        "/product/" + id,
			Image:       "/images/" + id + ".svg",
			colour:      finish.colour,
			drawing:     good.drawing,
		}
	}
	return products
}

// Deals returns what the script at /deals draws, in order, once its button has
// been pressed until it goes away.
func Deals() []Product {
	var deals []Product
	for i, p := range Products() {
		if i%5 < 2 {
			deals = append(deals, p)
		}
	}
	return deals
}

// An Order is one row of the members' area.
type Order struct {
	ID      string
	Date    time.Time
	Product string
	Total   float64
}

// Orders returns the rows of all the pages of /members/orders.
func Orders() []Order {
	products := Products()
	orders := make([]Order, 40)
	for i := range orders {
		p := products[i*7%len(products)]
		orders[i] = Order{ID: fmt.Sprintf("A-%d", 5001+i), Date: day(i * 4), Product: p.Name, Total: p.Price}
	}
	return orders
}

// A StockRow is one row of /api/stock, which sends each value as a string.
type StockRow struct {
	SKU    string
	Name   string
	Units  int64
	Price  float64
	Change int64 // in units since the day before; sent as "--" when zero
}

// Stock returns the warehouse's rows for a day.
func Stock(date time.Time) []StockRow {
	units := func(row int, date time.Time) int64 {
		return int64(1_234_567 - row*111_111 + (date.YearDay()-1)*row*37)
	}
	rows := make([]StockRow, 10)
	for i, p := range Products()[:len(rows)] {
		today := units(i, date)
		rows[i] = StockRow{p.SKU, p.Name, today, p.Price, today - units(i, date.AddDate(0, 0, -1))}
	}
	return rows
}

func day(n int) time.Time { return time.Date(2025, time.January, 1+n, 0, 0, 0, 0, time.UTC) }

func dollars(amount float64) string { return "$" + humanize.FormatFloat("#,###.##", amount) }
