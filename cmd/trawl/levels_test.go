package main

import (
	"database/sql"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// serveLevels has two categories of two pages, which share the product p2. The
// second page of p3's reviews is broken.
func serveLevels(t *testing.T) string {
	pages := map[string]string{
		"/":         `<nav><p><a href=/tea>Tea</a><p><a href=/mugs>Mugs</a></nav>`,
		"/tea":      `<li><a href=/p1>one</a></li><a rel=next href=/tea/2></a>`,
		"/tea/2":    `<li><a href=/p2>two</a></li>`,
		"/mugs":     `<li><a href=/p3>three</a></li><a rel=next href=/mugs/2></a>`,
		"/mugs/2":   `<li><a href=/p2>two</a></li>`,
		"/p1":       `<b>p1</b><i>1.50</i>`,
		"/p2":       `<b>p2</b><i>2</i>`,
		"/p3":       `<b>p3</b><i>3</i>`,
		"/r/p1":     `{"list": []}`,
		"/r/p2":     `{"list": [{"stars": 5}], "next": "a"}`,
		"/r/p2?c=a": `{"list": [{"stars": 1}]}`,
		"/r/p3":     `{"list": [{"stars": 3}], "next": "a"}`,
	}
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		if page, ok := pages[r.URL.String()]; ok {
			fmt.Fprint(w, page)
		} else {
			http.NotFound(w, r)
		}
	})
}

const threeLevels = `
delay: 0
each: nav p
fields: [name=a]
children:
  products:
    link: a
    each: li
    follow: auto
    detail: a
    fields: [name=a, sku=b, price:float=i]
    children:
      reviews:
        link: url:/r/{sku}
        each: path:list
        follow: path:next::param(c)
        fields: [stars:int=path:stars]
        `

func TestThreeLevelsIntoTwoTables(t *testing.T) {
	write(t, "job.yaml", "urls: "+serveLevels(t)+threeLevels+"carry: sku\n        table: reviews\noutput: [shop.db, products.csv]")
	expect(t, exitComplete, "run", "job.yaml")
	assert.True(t, strings.HasPrefix(read(t, "products.csv"), "parent_name,name,sku,price\n"))
	assert.ElementsMatch(t, [][]string{{"Tea", "one", "p1", "1.5"}, {"Tea", "two", "p2", "2"}, {"Mugs", "two", "p2", "2"}, {"Mugs", "three", "p3", "3"}}, rows(t, "products.csv"))

	db, err := sql.Open("sqlite", "shop.db")
	require.NoError(t, err)
	defer db.Close()
	var products int
	var reviews string
	require.NoError(t, db.QueryRowContext(t.Context(),
		`select (select count(*) from items), group_concat(sku || ':' || stars, ' ' order by stars) from reviews`).Scan(&products, &reviews))
	assert.Equal(t, 4, products)
	assert.Equal(t, "p2:1 p3:3 p2:5", reviews)

	printed := expect(t, exitComplete, "run", "job.yaml", "-o", "-", "--no-state", "--where", `name == "Tea"`).stdout
	assert.Contains(t, printed, `{"sku":"p2","stars":5,"_level":"reviews"}`)
	assert.NotContains(t, printed, "p3")
}

func TestChildrenGatheredIntoTheirParent(t *testing.T) {
	write(t, "job.yaml", "urls: "+serveLevels(t)+threeLevels+"gather: true\n        where: stars > 1")
	r := expect(t, exitFailures, "run", "job.yaml")
	assert.ElementsMatch(t, []string{
		`{"parent_name":"Tea","name":"one","sku":"p1","price":1.5,"reviews":[]}`,
		`{"parent_name":"Tea","name":"two","sku":"p2","price":2,"reviews":[{"stars":5}]}`,
		`{"parent_name":"Mugs","name":"two","sku":"p2","price":2,"reviews":[{"stars":5}]}`,
	}, strings.Fields(r.stdout), "p3 is not written with a part of its reviews")
	assert.Contains(t, r.stderr, "/r/p3?c=a")
}

func TestMistakesInLevels(t *testing.T) {
	site := serveLevels(t)
	for last, want := range map[string]string{
		"carry: skew":                        "no field skew",
		"table: reviews\noutput: a.csv":      "needs a database",
		"output: a.csv\noutput: a.csv":       "named twice",
		"gather: true\n        output: a.db": "takes no output",
		"where: nme == 1":                    "did you mean name?",
		"next_page: a":                       "did you mean follow?",
	} {
		write(t, "job.yaml", "urls: "+site+threeLevels+last)
		assert.Contains(t, expect(t, exitUsage, "run", "job.yaml").stderr, want)
	}
}

func TestCSVFlagsApplyToALevelsOwnOutput(t *testing.T) {
	write(t, "job.yaml", "urls: "+serveLevels(t)+threeLevels+"carry: sku\n        output: reviews.csv\noutput: products.json")
	expect(t, exitComplete, "run", "job.yaml", "--csv-separator", ";")
	assert.Contains(t, read(t, "reviews.csv"), "sku;stars\n")
}
