package content_test

import (
	"compress/gzip"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/extract/content"
	"github.com/trawl/trawl/internal/testkit/testenv"
)

func readLabels(t testing.TB, into any, path ...string) {
	data, err := os.ReadFile(testenv.Data(t, path...))
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, into))
}

// savedPage reads a page of a public set. Its URL is withheld, as the sets ask.
func savedPage(t testing.TB, set, name string) *components.Response {
	f, err := os.Open(testenv.Data(t, set, "html", name))
	require.NoError(t, err)
	defer f.Close()
	r, err := gzip.NewReader(f)
	require.NoError(t, err)
	body, err := io.ReadAll(r)
	require.NoError(t, err)
	resp := &components.Response{URL: "https://site.test/", Body: body, Header: http.Header{"Content-Type": {"text/html"}}}
	if set == "articles" {
		resp.Header.Set("Content-Type", "text/html; charset=utf-8")
	}
	return resp
}

func get(t testing.TB, field string, resp *components.Response) any {
	v, err := content.Fields()[field].Get(resp)
	require.NoError(t, err)
	return v
}

func shingles(text string) map[string]int {
	words := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) && r != '_' })
	counts := map[string]int{}
	for i := 0; i < len(words) && i <= max(len(words)-4, 0); i++ {
		counts[strings.Join(words[i:min(i+4, len(words))], " ")]++
	}
	return counts
}

// An f1 is the score of the article extraction benchmark.
type f1 struct{ precision, recall []float64 }

func (s *f1) add(got, want string) {
	var shared, found, wanted float64
	truth := shingles(want)
	for shingle, n := range shingles(got) {
		found += float64(n)
		shared += float64(min(n, truth[shingle]))
	}
	for _, n := range truth {
		wanted += float64(n)
	}
	if found > 0 {
		s.precision = append(s.precision, shared/found)
	}
	if wanted > 0 {
		s.recall = append(s.recall, shared/wanted)
	}
}

func (s *f1) value() float64 {
	mean := func(values []float64) (m float64) {
		for _, v := range values {
			m += v / float64(len(values))
		}
		return m
	}
	p, r := mean(s.precision), mean(s.recall)
	return 2 * p * r / (p + r)
}

// The model learnt from these pages, so this only shows that it is still asked as it was trained.
func TestTextMatchesLabelledArticles(t *testing.T) {
	t.Parallel()
	var labels map[string]struct{ ArticleBody string }
	readLabels(t, &labels, "articles", "ground-truth.json")
	var all f1
	for _, id := range slices.Sorted(maps.Keys(labels)) {
		got, _ := get(t, "text", savedPage(t, "articles", id+".html.gz")).(string)
		all.add(got, labels[id].ArticleBody)
	}
	assert.GreaterOrEqual(t, all.value(), 0.96)
}

func TestDateMatchesLabelledPages(t *testing.T) {
	t.Parallel()
	var labels []struct{ File, Date string }
	readLabels(t, &labels, "dates", "labels.json")
	var right, pages [2]float64
	for i, label := range labels {
		pages[i%2]++
		if got, ok := get(t, "date", savedPage(t, "dates", label.File)).(time.Time); ok && got.Format(time.DateOnly) == label.Date {
			right[i%2]++
		}
	}
	accuracy := (right[0] + right[1]) / float64(len(labels))
	t.Logf("accuracy %.3f on %d pages; even ones %.3f, odd ones %.3f", accuracy, len(labels), right[0]/pages[0], right[1]/pages[1])
	assert.GreaterOrEqual(t, accuracy, 0.90)
}
