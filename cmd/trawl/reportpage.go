package main

import (
	"bufio"
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"html/template"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/store/ledger"
	"github.com/trawl/trawl/internal/record/row"
)

//go:embed report.html
var reportTemplate string

// What the page shows at most; the JSON report has everything.
const (
	pageRows    = 200
	pageSamples = 10
	pageBars    = 60
	pageCell    = 200 // characters
)

// A reportPage is the data of report.html.
type reportPage struct {
	*storedJob
	Limit       int
	Sites       []ledger.Site
	Failures    []ledger.Failure
	BrokenLinks []ledger.BrokenLink
	Unknown     []ledger.UnknownItem
	Columns     []string
	Samples     []ledger.Item
	Periods     []ledger.Period
	Peak        int64 // the most pages in a period
}

func htmlReport(ctx context.Context, w *bufio.Writer, stored *storedJob) (err error) {
	p := reportPage{storedJob: stored, Limit: pageRows, Peak: 1}
	// Pages are committed in groups, so bars of under half a second would jump about.
	bars := int(cmp.Or(stored.Run.Ended, time.Now()).Sub(stored.Run.Began) / (time.Second / 2))
	p.Periods, err = stored.ledger.Throughput(ctx, min(max(bars, 1), pageBars))
	p.Sites, p.Samples = first(pageRows, stored.ledger.Sites(ctx), &err), first(pageSamples, stored.ledger.Items(ctx), &err)
	p.Failures, p.BrokenLinks = first(pageRows, stored.ledger.Failures(ctx), &err), first(pageRows, stored.ledger.BrokenLinks(ctx), &err)
	p.Unknown = first(pageRows, stored.ledger.UnknownItems(ctx), &err)
	if err != nil {
		return err
	}
	for _, period := range p.Periods {
		p.Peak = max(p.Peak, period.Pages)
	}
	for _, item := range p.Samples {
		for _, f := range item.Record {
			if !slices.Contains(p.Columns, f.Name) {
				p.Columns = append(p.Columns, f.Name)
			}
		}
	}
	return template.Must(template.New("").Funcs(template.FuncMap{
		"comma":   humanize.Comma,
		"bytes":   func(n int64) string { return humanize.Bytes(uint64(n)) },
		"percent": percent,
		"share":   func(part, whole int64) string { return fmt.Sprintf("%.1f%%", 100*float64(part)/float64(max(whole, 1))) },
		"rate":    func(n int64, seconds float64) string { return humanize.CommafWithDigits(float64(n)/seconds, 1) },
		"cell":    cell,
		"item":    itemLine,
		"flags":   withFlags,
	}).Parse(reportTemplate)).Execute(w, p)
}

func cell(item components.Record, name string) string {
	f, _ := row.Lookup(item, name)
	text := row.Text(f)
	if cut := fmt.Sprintf("%.*s", pageCell, text); cut != text {
		return cut + "…"
	}
	return text
}
