package convert_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/trawl/trawl/internal/record/convert"
)

func assertFloat(t *testing.T, want float64, s string, f convert.Format) {
	t.Helper()
	got, err := convert.Float(s, f)
	if assert.NoError(t, err) {
		assert.InDelta(t, want, got, 0, "%s with %+v", s, f)
	}
}

func TestTheCurrencyOutranksTheLanguage(t *testing.T) {
	for s, want := range map[string]float64{
		"1.899,-": 1899, "Rp 31.500": 31500, "12.500 ₫": 12500, "$699,000": 699000, "3,500円から": 3500, "AU$ 1,175": 1175,
		"1.299 €": 1299, "R$ 1.299": 1299, "1,899.– CHF": 1899, "KD 12.500": 12.5,
	} {
		for _, lang := range []string{"", "en", "de"} {
			assertFloat(t, want, s, convert.Format{Lang: lang})
		}
	}
	assertFloat(t, 3.499, "$3.499", convert.Format{Lang: "en"})
	assertFloat(t, 1.799, "1,799 €", convert.Format{Lang: "de"})
	assertFloat(t, 31500, "31.500", convert.Format{Lang: "en", Context: "from Rp 31.500"})
	for _, s := range []string{"$699.000", "€ 1.899"} {
		_, err := convert.Float(s, convert.Format{Lang: "en"})
		assert.ErrorContains(t, err, "set Options.Decimal", s)
	}
}

type source string

func (s source) Text() string { return string(s) }

func TestOtherPricesOutrankTheLanguage(t *testing.T) {
	for _, page := range []source{"<b>12,50&nbsp;&euro;</b>", "<i>€</i><b>1.012,50 </b> v1.25", "<td>12,50</td>"} {
		assertFloat(t, 1899, "1.899", convert.Format{Lang: "en", Page: &convert.Page{Source: page}})
		assertFloat(t, 1899, "€ 1.899", convert.Format{Lang: "en", Page: &convert.Page{Source: page}})
		assertFloat(t, 1.799, "€ 1,799", convert.Format{Lang: "en", Page: &convert.Page{Source: page}})
	}
	for _, page := range []source{"$1.50 or 1,40 €", "<td>12.30</td> M1,25 4,50", ""} {
		_, err := convert.Float("1.899", convert.Format{Page: &convert.Page{Source: page}})
		assert.ErrorContains(t, err, "set Options.Decimal", page)
	}
}

func TestScaleWords(t *testing.T) {
	for _, c := range []struct {
		text, lang string
		want       float64
	}{
		{"1.2k", "", 1200}, {"3 million views", "", 3e6}, {"$5m", "en", 5e6}, {"2 billion", "en", 2e9}, {"2 Billionen", "de", 2e12},
		{"1,5 Mio. €", "de", 1.5e6}, {"Rp 1,5 juta", "", 1.5e6}, {"250 bin TL", "tr", 250e3}, {"2 tỷ", "vi", 2e9}, {"3千万円", "ja", 3e7},
		{"3 mil millones", "es", 3e9}, {"₹5 L", "en-IN", 5e5}, {"5 लाख", "", 5e5}, {"3 مليون", "", 3e6}, {"2 ล้านบาท", "th", 2e6},
		{"milioni 3", "sw", 3e6}, {"5 min", "az", 5000}, {"4 εκατομμύρια", "", 4e6}, {"10+ million", "", 1e7},
	} {
		_, err := convert.Float(c.text, convert.Format{Lang: c.lang})
		assert.ErrorContains(t, err, "set Options.Approximate", c.text)
		assertFloat(t, c.want, c.text, convert.Format{Lang: c.lang, Approximate: true})
	}
	for _, s := range []string{"5 min", "$5 a month", "5 km", "5 l", "5 g", "5 in stock", "5 Bewertungen", "5 US $", "$5.0 each", "5 kr"} {
		assertFloat(t, 5, s, convert.Format{Lang: "en", Approximate: true})
	}
	for _, s := range []string{"3 zillion", "1,5 grozzen €", "$1.5 grand", "2 dozen"} {
		_, err := convert.Float(s, convert.Format{Approximate: true})
		assert.ErrorContains(t, err, "scaled", s)
	}
}

func TestWordsBesideATime(t *testing.T) {
	for want, texts := range map[string][]string{
		"2021-07-04T10:30:00-04:00": {"July 4, 2021 10:30 Eastern Time", "10:30 a.m. July 4, 2021 EDT", "4 July 2021 10:30 (America/New_York)"},
		"2021-07-04T10:30:00+02:00": {"4 July 2021 10:30 Europe/Berlin", "2021-07-04T10:30+02:00[Europe/Paris]", "4 July 2021, 10:30 Central European Time"},
		"2021-07-04T22:30:00+08:00": {"北京时间 2021年7月4日 晚上10:30"},
		"2021-07-04T22:30:00Z": {
			"July 4, 2021 at 10:30 in the evening", "4. Juli 2021 um 10:30 Uhr abends", "2021年7月4日下午10:30", "22:30, 4 July 2021 (UTC)",
			"Posted 22:30 on Sunday 4 July 2021 by Ann", "4 July 2021 22:30 | Politics",
			"2021-07-04 22:30:00 +0000 UTC", "4 July 2021 22:30 GMT Ann Lee", "4 de julio de 2021 a las 22:30",
		},
	} {
		for _, s := range texts {
			assertTime(t, want, s, unset)
		}
	}
	for _, s := range []string{
		"4 July 2021 10:30 Sydney time", "4 July 2021 10:30 Europe/Nowhere", "4. Juli 2021 10:30 Ortszeit", "10:30 4 July 2021 (Lagos)",
		"4 July 2021 शाम 10:30", "4 July 2021 10:30 CH", "4 July 2021 10:30 Eastern",
	} {
		_, err := convert.Time(s, unset)
		assert.ErrorContains(t, err, "beside its time", s)
		day, err := convert.Day(s, unset)
		assert.NoError(t, err)
		assert.Equal(t, "2021-07-04", day.Format(time.DateOnly))
	}
}

func TestRelativeDatesAreReadOnRequest(t *testing.T) {
	f := convert.Format{Approximate: true, Now: time.Date(2021, 3, 31, 12, 0, 0, 0, time.UTC)}
	for want, texts := range map[string][]string{
		"2021-03-28T12:00:00Z": {"3 days ago", "Posted 3d ago by Ann", "vor 3 Tagen", "il y a 3 jours", "3 дня назад", "3天前"},
		"2021-03-30T12:00:00Z": {"yesterday", "Gestern", "a day ago"},
		"2021-03-29T12:00:00Z": {"the day before yesterday", "avant-hier"},
		"2021-03-30T22:30:00Z": {"Yesterday at 10:30 pm", "hier à 22h30"},
		"2021-03-31T10:00:00Z": {"2 hours ago", "2h ago", "120 mins ago"},
		"2021-02-28T12:00:00Z": {"1 month ago"},
		"2021-04-14T12:00:00Z": {"in 2 weeks"},
	} {
		for _, s := range texts {
			assertTime(t, want, s, f)
			_, err := convert.Time(s, unset)
			assert.ErrorContains(t, err, "set Options.Approximate", s)
		}
	}
	for _, s := range []string{"1 year, 2 months ago", "1.5 hours ago", "some days ago", "yesterday 12 comments", "12345 days ago"} {
		_, err := convert.Time(s, f)
		assert.Error(t, err, s)
	}
}
