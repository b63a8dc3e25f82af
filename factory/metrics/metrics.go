// Package metrics turns a crawler's events into Prometheus metrics.
package metrics

import (
	"net/http"
	"strconv"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/trawl/trawl"
)

// maxReasons bounds the reason label, since a site chooses its status codes.
const maxReasons = 64

// Metrics is an observer, and an [http.Handler] that serves what it has seen
// from a registry of its own. No label holds a URL or a host.
//
// The counters are of this process, so those of a cluster's workers add up. The
// trawl_job gauges are of the whole job, as of this process's last event.
type Metrics struct {
	handler http.Handler
	reasons map[string]bool

	pages, responses, failures *prometheus.CounterVec
	items, bytes, retries      prometheus.Counter
	took                       prometheus.Histogram
	jobPages                   *prometheus.GaugeVec
	jobItems, jobBegan         prometheus.Gauge
}

// New returns metrics at zero. Set [trawl.Options.Observer] to their Observe method.
func New() *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	auto := promauto.With(registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return auto.NewCounterVec(prometheus.CounterOpts{Namespace: "trawl", Name: name, Help: help}, labels)
	}
	gauge := func(name, help string, labels ...string) *prometheus.GaugeVec {
		return auto.NewGaugeVec(prometheus.GaugeOpts{Namespace: "trawl", Name: name, Help: help}, labels)
	}
	return &Metrics{
		handler: promhttp.HandlerFor(registry, promhttp.HandlerOpts{}),
		reasons: map[string]bool{"": true},

		pages:     counter("pages_total", "Requests by outcome, without links that were seen before.", "outcome", "reason"),
		responses: counter("responses_total", "Final responses by class of status.", "class"),
		failures:  counter("failures_total", "Failures of pages, items and downloads, by stage.", "stage"),
		items:     counter("items_total", "Items kept.").WithLabelValues(),
		bytes:     counter("response_bytes_total", "Size of the decoded bodies.").WithLabelValues(),
		retries:   counter("retries_total", "Attempts after a page's first.").WithLabelValues(),
		took: auto.NewHistogram(prometheus.HistogramOpts{
			Namespace: "trawl", Name: "page_duration_seconds", Help: "From a page's start to its outcome, with waits and retries.",
			Buckets: prometheus.ExponentialBuckets(0.005, 2, 15),
		}),
		jobPages: gauge("job_pages", "The job's requests by outcome, or queued.", "state"),
		jobItems: gauge("job_items", "The job's items.").WithLabelValues(),
		jobBegan: gauge("job_start_time_seconds", "When the run began, since the Unix epoch.").WithLabelValues(),
	}
}

// ServeHTTP answers with the metrics, whatever the path.
func (m *Metrics) ServeHTTP(w http.ResponseWriter, r *http.Request) { m.handler.ServeHTTP(w, r) }

// Observe counts an event. It takes one call at a time, as a crawler makes them.
func (m *Metrics) Observe(e trawl.Event) {
	m.totals(e.Totals)
	if e.Outcome == trawl.Started {
		return
	}
	m.pages.WithLabelValues(string(e.Outcome), m.reason(e.Reason)).Inc()
	m.items.Add(float64(e.Items))
	m.bytes.Add(float64(e.Bytes))
	if e.Attempts > 0 {
		m.retries.Add(float64(e.Attempts - 1))
		m.took.Observe(e.Took.Seconds())
	}
	if e.Status != 0 {
		m.responses.WithLabelValues(strconv.Itoa(e.Status/100) + "xx").Inc()
	}
	for _, err := range e.Errors {
		m.failures.WithLabelValues(err.Stage).Inc()
	}
}

func (m *Metrics) totals(t trawl.Totals) {
	for state, n := range map[trawl.Outcome]int{
		trawl.Done: t.Done, trawl.Skipped: t.Skipped, trawl.Broken: t.Broken, trawl.Failed: t.Failed, "queued": t.Queued,
	} {
		m.jobPages.WithLabelValues(string(state)).Set(float64(n))
	}
	m.jobItems.Set(float64(t.Items))
	m.jobBegan.Set(float64(t.Began.Unix()))
}

func (m *Metrics) reason(reason string) string {
	if !m.reasons[reason] && len(m.reasons) >= maxReasons {
		return "other"
	}
	m.reasons[reason] = true
	return reason
}
