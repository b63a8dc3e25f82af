package shop_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/antchfx/htmlquery"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"golang.org/x/net/html"

	"github.com/trawl/trawl/internal/shop"
)

type visitor struct {
	*testing.T
	base   string
	client *http.Client
}

func visit(t *testing.T) visitor {
	base, stop, err := shop.Start("")
	require.NoError(t, err)
	t.Cleanup(stop)
	jar, err := cookiejar.New(nil)
	require.NoError(t, err)
	return visitor{t, base, &http.Client{Jar: jar}}
}

func (v visitor) read(resp *http.Response, err error) (int, string) {
	require.NoError(v, err)
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	require.NoError(v, err)
	return resp.StatusCode, string(body)
}

func (v visitor) get(path string) (int, string) {
	return v.read(v.client.Get(v.base + path))
}

func (v visitor) post(path string, form url.Values) (int, string) {
	return v.read(v.client.PostForm(v.base+path, form))
}

func (v visitor) texts(page, xpath string) (texts []string) {
	doc, err := html.Parse(strings.NewReader(page))
	require.NoError(v, err)
	for _, n := range htmlquery.Find(doc, xpath) {
		texts = append(texts, htmlquery.InnerText(n))
	}
	return texts
}

func TestListingShowsTheCatalogueAndFailsOnce(t *testing.T) {
	v := visit(t)
	status, _ := v.get(shop.FlakyPath)
	assert.Equal(t, http.StatusServiceUnavailable, status)

	var got, want []string
	for next := []string{"/"}; len(next) > 0 && len(got) < 100; {
		status, page := v.get(next[0])
		require.Equal(t, http.StatusOK, status)
		got = append(got, v.texts(page, "//article/h3/a/@title")...)
		next = v.texts(page, "//li[@class='next']/a/@href")
	}
	for _, p := range shop.Products() {
		assert.NotContains(t, want, p.Name)
		want = append(want, p.Name)
	}
	assert.Len(t, got, 60)
	assert.Equal(t, want, got)
}

func TestEveryLinkWorks(t *testing.T) {
	v := visit(t)
	v.get(shop.FlakyPath)
	queue, seen := []string{"/"}, map[string]bool{"/": true}
	for i := 0; i < len(queue) && i < 500; i++ {
		status, page := v.get(queue[i])
		require.Equal(t, http.StatusOK, status, queue[i])
		for _, href := range v.texts(page, "//@href | //@src") {
			if path := (&url.URL{Path: queue[i]}).ResolveReference(&url.URL{Path: href}).Path; !seen[path] {
				seen[path], queue = true, append(queue, path)
			}
		}
	}
	const listings, products, images, others, static = 5 + 8, 60, 60, 7, 2
	assert.Len(t, queue, listings+products+images+others+static)
	for _, path := range []string{"/page/6", "/page/0", "/category/none", "/product/none", "/images/none", "/none"} {
		status, _ := v.get(path)
		assert.Equal(t, http.StatusNotFound, status, path)
	}
}

func TestProductPageAgreesWithTheCatalogue(t *testing.T) {
	v := visit(t)
	p := shop.Products()[3]
	_, page := v.get(p.Path)
	assert.Equal(t, []string{"$1,049.00"}, v.texts(page, "//p[@class='price']"))
	assert.Equal(t, []string{strconv.Itoa(p.Stock)}, v.texts(page, "//td[@class='stock']"))
	data := v.texts(page, "//script[@type='application/ld+json']")[0]
	assert.Equal(t, p.SKU, gjson.Get(data, "sku").String())
	assert.Equal(t, p.Price, gjson.Get(data, "offers.price").Float())
}

func TestSessionExpiresMidway(t *testing.T) {
	v := visit(t)
	account := url.Values{"username": {shop.Username}, "password": {shop.Password}}
	status, _ := v.post("/login", account)
	assert.Equal(t, http.StatusForbidden, status, "no CSRF token")

	var got []string
	logins := 0
	for n := 1; n <= 5 && logins < 10; {
		_, page := v.post("/members/orders", url.Values{"page": {strconv.Itoa(n)}})
		if strings.Contains(page, `id="login"`) {
			account["csrf"] = v.texts(page, "//input[@name='csrf']/@value")
			v.post("/login", account)
			logins++
			continue
		}
		got = append(got, v.texts(page, "//td[@class='id']")...)
		n++
	}
	require.Len(t, got, len(shop.Orders()))
	assert.Equal(t, shop.Orders()[39].ID, got[39])
	assert.Equal(t, 3, logins)

	account.Set("password", "wrong")
	status, _ = v.post("/login", account)
	assert.Equal(t, http.StatusUnauthorized, status)
}

func TestStockRowsAreStrings(t *testing.T) {
	v := visit(t)
	_, body := v.get("/api/stock?date=2025-01-02")
	var answer struct{ Data [][]string }
	require.NoError(t, json.Unmarshal([]byte(body), &answer))
	assert.Len(t, answer.Data, len(shop.Stock(time.Date(2025, 1, 2, 0, 0, 0, 0, time.UTC))))
	assert.Equal(t, []string{"HL-0101", "Sage Kettle", "1,234,567", "49.00", "--"}, answer.Data[0])
	assert.Equal(t, []string{"HL-0104", "Sage Floor Lamp", "901,345", "1,049.00", "+111"}, answer.Data[3])
	status, _ := v.get("/api/stock")
	assert.Equal(t, http.StatusBadRequest, status)
}

func TestDealsComeOnlyByScript(t *testing.T) {
	v := visit(t)
	_, page := v.get("/deals")
	assert.Empty(t, v.texts(page, "//article"))
	count := 0
	for n := 1; n <= 3; n++ {
		_, body := v.get(fmt.Sprint("/api/deals?page=", n))
		count += len(gjson.Get(body, "deals").Array())
		assert.Equal(t, n < 3, gjson.Get(body, "more").Bool())
	}
	assert.Len(t, shop.Deals(), count)
}

func TestStartKeepsToLoopback(t *testing.T) {
	_, _, err := shop.Start("0.0.0.0:0")
	assert.ErrorContains(t, err, "not a loopback address")
}
