package convert_test

import (
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/trawl/trawl/internal/record/convert"
)

var unset convert.Format

func TestFloatReadsNumbersAsSitesWriteThem(t *testing.T) {
	for s, want := range map[string]float64{
		"£51.77": 51.77, "$1,234.50": 1234.5, "1.234,50 €": 1234.5, "CHF 1'234.50": 1234.5, "1’234": 1234,
		"₹12,34,567.5": 1234567.5, "1\u202f234,5\u00a0zł": 1234.5, "1 234 567": 1234567, "1.234.567": 1234567,
		"−5": -5, "-$5": -5, "$-5": -5, "-R$ 5,20": -5.2, "–3,5 °C": -3.5, "+7": 7, "Mug - $5": 5, "SKU-12": 12,
		"Rs.500": 500, "Rs. 500": 500, ".5": .5, "$.99": .99, "-.5": -.5, "0,125": .125, "1234.567": 1234.567,
		"12,- €": 12, "5.": 5, "1.5e3": 1500, "2E-2": .02, "5EUR": 5, "85 m²": 85, "12 %": 12, "3 m": 3, "5 km": 5,
		"(22)": 22, "In stock (22 available)": 22, "１，２３４．５円": 1234.5, "١٢٫٥": 12.5, "1 234,567": 1234.567,
	} {
		got, err := convert.Float(s, unset)
		if assert.NoError(t, err) {
			assert.InDelta(t, want, got, 0, s)
		}
	}
}

func TestFloatNeverGuesses(t *testing.T) {
	for cause, texts := range map[string][]string{
		"could be 1234 or 1.234; set Options.Decimal": {"1,234", "$1.234"},
		"holds no number":            {"", "Free", "NaN", "Inf", "--"},
		"more than one number":       {"4.5 out of 5", "10-20", "$5 $6", "1½", "10²", "0x1F", "12:30", "1_000", "19€99"},
		"not grouped":                {"1.2.3", "12 34", "1,23,4", "1,234.5.6", "1 234'567", "0,123,456", "1234 567", "12.50 100"},
		"scaled":                     {"1.2k", "3 million", "$5m", "2M", "1.2m", "1,5 Mio. €", "3万", "2 lakh"},
		"may or may not be negative": {"($5.00)", "5.00-", "- 5", "Low - 5", "Price:-500"},
		"too large":                  {"1e999"},
	} {
		for _, s := range texts {
			_, err := convert.Float(s, unset)
			assert.ErrorContains(t, err, cause, s)
		}
	}
}

func TestTheOptionThenTheLanguageSettleTheDecimalMark(t *testing.T) {
	for f, want := range map[convert.Format]float64{
		{Decimal: ','}: 1.234, {Decimal: '.'}: 1234, {Decimal: '.', Lang: "de"}: 1234,
		{Lang: "en-GB"}: 1234, {Lang: "pt_BR"}: 1.234, {Lang: "es"}: 1.234, {Lang: "es-MX"}: 1234, {Lang: "zh-Hans-CN"}: 1234,
	} {
		got, err := convert.Float("1,234", f)
		require.NoError(t, err)
		assert.InDelta(t, want, got, 0, "%+v", f)
	}
	got, err := convert.Float("9.99", convert.Format{Lang: "de"})
	require.NoError(t, err)
	assert.InDelta(t, 9.99, got, 0, "a language settles only what is open")

	_, err = convert.Float("9.99", convert.Format{Decimal: ','})
	assert.ErrorContains(t, err, "check Options.Decimal")
	_, err = convert.Float("1,234", convert.Format{Lang: "de-CH"})
	assert.ErrorContains(t, err, "set Options.Decimal")
}

func TestIntIsExact(t *testing.T) {
	for s, want := range map[string]int64{
		"9,223,372,036,854,775,807": math.MaxInt64, "-9223372036854775808": math.MinInt64, "12.00": 12, "007": 7,
		"1.5e3": 1500, "1200e-2": 12, "0e-5": 0,
	} {
		got, err := convert.Int(s, unset)
		require.NoError(t, err)
		assert.Equal(t, want, got, s)
	}
	for s, cause := range map[string]string{"3.5": "not a whole", "15e-1": "not a whole", "9223372036854775808": "too large", "1e30": "too large"} {
		_, err := convert.Int(s, unset)
		assert.ErrorContains(t, err, cause, s)
	}
}

func TestWrittenAmountsComeBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cents := rapid.Int64Range(100, 1e15).Draw(t, "cents")
		marks := rapid.SampledFrom([][2]string{{",", "."}, {".", ","}, {"\u202f", ","}, {"'", "."}, {"", ","}}).Draw(t, "marks")
		digits := strconv.FormatInt(cents, 10)
		text := marks[1] + digits[len(digits)-2:]
		for digits = digits[:len(digits)-2]; len(digits) > 3; digits = digits[:len(digits)-3] {
			text = marks[0] + digits[len(digits)-3:] + text
		}
		text = strings.Replace(rapid.SampledFrom([]string{"#", "$#", "# €", "Price: USD # each"}).Draw(t, "frame"), "#", digits+text, 1)
		got, err := convert.Float(text, convert.Format{Lang: rapid.SampledFrom([]string{"", "en", "de"}).Draw(t, "lang")})
		require.NoError(t, err)
		assert.InDelta(t, float64(cents)/100, got, 0)
	})
}

func TestBool(t *testing.T) {
	for s, want := range map[string]bool{"Yes!": true, "TRUE": true, "oui": true, "✔️": true, "0": false, "Nein.": false} {
		got, err := convert.Bool(s)
		require.NoError(t, err)
		assert.Equal(t, want, got, s)
	}
	for _, s := range []string{"", "maybe", "not true", "2"} {
		_, err := convert.Bool(s)
		assert.ErrorContains(t, err, "neither yes nor no")
	}
}

// FuzzConvert checks that no text panics, and that whatever is read agrees
// with the standard library wherever that can read it too.
func FuzzConvert(f *testing.F) {
	for _, s := range []string{"-$1,234.50", "1.5e3", "(5)", "4th March 2021, 10:30 p.m. GMT+2", "2021-03-04T10:00:00.5-05:00", "20210304", "4.3.21 10h30"} {
		f.Add(s, "en-US")
	}
	f.Fuzz(func(t *testing.T, s, lang string) {
		format := convert.Format{Decimal: '.', Lang: lang}
		x, err := convert.Float(s, format)
		if want, plain := strconv.ParseFloat(s, 64); err == nil && plain == nil {
			assert.InDelta(t, want, x, 0)
		}
		if n, whole := convert.Int(s, format); whole == nil {
			require.NoError(t, err)
			assert.InDelta(t, x, float64(n), 0)
		}
		_, _ = convert.Float(s, convert.Format{Lang: lang})
		_, _ = convert.Time(s, convert.Format{Layout: lang})
		if when, err := convert.Time(s, format); err == nil {
			_, err = when.MarshalJSON()
			assert.NoError(t, err)
		}
	})
}

func BenchmarkNumber(b *testing.B) {
	for _, s := range []string{"1234", "£51.77", "In stock (22 available)"} {
		b.Run(s, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				_, _ = convert.Float(s, unset)
			}
		})
	}
}
