package convert_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/trawl/trawl/internal/record/convert"
)

func assertTime(t *testing.T, want, s string, f convert.Format) {
	t.Helper()
	got, err := convert.Time(s, f)
	if assert.NoError(t, err) {
		assert.Equal(t, want, strings.TrimSuffix(got.Format(time.RFC3339Nano), "T00:00:00Z"), s)
	}
}

func TestTimeReadsDatesAsSitesWriteThem(t *testing.T) {
	for want, texts := range map[string][]string{
		"2021-03-04": {
			"2021-03-04", "2021/3/4", "20210304", "March 4th, 2021", "Posted on Thursday, the 4th of March 2021 by May",
			"4. März 2021", "jeudi 4 mars 2021", "4 de marzo de 2021", "4 marca 2021 r.", "4 марта 2021 г.", "04-Mar-21",
			"Mar 4 '21", "04.03.2021", "4. 3. 2021", "2021年3月4日", "2021 Mar 4",
		},
		"2019-11-05": {"mar. 5 nov. 2019"},
		"2021-03-25": {"25/03/2021", "3/25/2021"},
		"2021-03-04T22:30:00Z": {
			"2021-03-04 22:30", "March 4, 2021 at 10:30 p.m.", "4 mars 2021 à 22h30", "4. März 2021, 22.30 Uhr", "10:30PM Mar 4 2021",
			"Thu, 04 Mar 2021 22:30:00 GMT", "Thursday, 04-Mar-21 22:30:00 GMT", "Thu Mar  4 22:30:00 2021", "20210304T223000Z",
			"2021年3月4日 22時30分", "4 March 2021, 22.30 GMT",
		},
		"2021-03-04T00:00:00-05:00":    {"March 4, 2021 12 am EST", "2021-03-04T00:00-0500", "Thu Mar 04 2021 00:00:00 GMT-0500 (Eastern Standard Time)"},
		"2021-03-04T10:00:00.25+05:30": {"2021-03-04T10:00:00.25+05:30", "2021-03-04 10:00:00,250 +0530"},
		"2021-03-04T10:00:00-05:00":    {"March 4, 2021 10:00 ET", "March 4, 2021 10:00 (EST)"},
		"2021-07-04T10:00:00-07:00":    {"July 4, 2021 10:00 a.m. PT"},
	} {
		for _, s := range texts {
			assertTime(t, want, s, unset)
		}
	}
}

func TestTimeNeverGuesses(t *testing.T) {
	for cause, texts := range map[string][]string{
		"day or the month first":   {"03/04/2021"},
		"which number is the year": {"03/04/21"},
		"not one whole date": {
			"", "yesterday", "3 days ago", "March 2021", "March 4", "4-6 March 2021", "2021-03-04 to 2021-03-05", "1614816000",
			"March 4 10:00", "4 March 2021 10:00 - 11:00",
		},
		"no day of the calendar": {"2021-02-30", "13/13/2021"},
		"no valid time":          {"2021-03-04 25:00"},
		"no single time":         {"4 March 2021 10:00-11:00"},
		"no single offset":       {"4 March 2021 10:00 IST", "4 March 2021 10:00 XYZT"},
	} {
		for _, s := range texts {
			_, err := convert.Time(s, convert.Format{Lang: "en"})
			assert.ErrorContains(t, err, cause, s)
		}
	}
}

func TestTheLayoutThenTheLanguageSettleTheOrder(t *testing.T) {
	assertTime(t, "2021-03-04", "03/04/2021", convert.Format{Lang: "en-US"})
	assertTime(t, "2021-04-03", "03/04/2021", convert.Format{Lang: "en-GB"})
	assertTime(t, "2021-04-03", "03/04/21", convert.Format{Lang: "fr"})
	assertTime(t, "2021-03-04", "21/03/04", convert.Format{Lang: "ja"})
	assertTime(t, "2021-04-03", "03/04/2021", convert.Format{Lang: "en-US", Layout: "02/01/2006"})
	assertTime(t, "2021-03-01", "März\u00a02021", convert.Format{Layout: "January 2006"})
	assertTime(t, "2021-03-04", "1614816000", convert.Format{Layout: "unix"})
	assertTime(t, "2021-03-04T10:00:00-08:00", "2021-03-04 10:00 PST", convert.Format{Layout: "2006-01-02 15:04 MST"})

	_, err := convert.Time("2021-03-04", convert.Format{Layout: "DD/MM/YYYY"})
	assert.ErrorContains(t, err, "does not fit the layout")
}

func TestWrittenTimesComeBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		zone := time.FixedZone("", 900*rapid.IntRange(-48, 56).Draw(t, "quarter hours"))
		want := time.Unix(rapid.Int64Range(0, 4e9).Draw(t, "unix"), 0).In(zone)
		got, err := convert.Time(want.Format(rapid.SampledFrom([]string{
			time.RFC3339, time.RFC1123Z, time.RubyDate, "January 2, 2006 3:04:05 PM -07:00", "2.1.2006 15:04:05-0700",
		}).Draw(t, "layout")), unset)
		require.NoError(t, err)
		assert.Equal(t, want.Format(time.RFC3339), got.Format(time.RFC3339))
	})
}

func BenchmarkTime(b *testing.B) {
	for _, s := range []string{"2021-03-04", "March 4th, 2021 at 10:30 pm"} {
		b.Run(s, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				_, _ = convert.Time(s, unset)
			}
		})
	}
}
