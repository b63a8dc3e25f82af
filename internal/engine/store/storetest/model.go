package storetest

import (
	"flag"
	"maps"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/trawl/trawl/internal/engine/store"
)

// Check is rapid.Check, but unless the command line says otherwise it is
// seeded and makes n checks.
func Check(t *testing.T, n int, property func(*rapid.T)) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": strconv.Itoa(n)} {
		if f := flag.Lookup(name); f.Value.String() == f.DefValue && f.Value.Set(value) == nil {
			defer func() { _ = f.Value.Set(f.DefValue) }()
		}
	}
	rapid.Check(t, property)
}

// A model is the contract in its plainest form. It shares no code with the stores.
type model struct {
	*Crawl
	durable bool

	queued, taken             []store.Task
	waiting, claimed          []string
	seen, skipped, redirected map[string]bool
	itemKeys                  map[string]bool
	items                     []string
	sitePages                 map[string]int64
	lastID                    int64
}

var modelHosts = []string{"", "a", "b"}

func checkModel(outer *testing.T, subject Subject) {
	Check(outer, 20, func(t *rapid.T) {
		m := &model{
			Crawl: Start(t, subject.New(outer), store.Job{CountSites: true}), durable: subject.Durable,
			seen: map[string]bool{}, skipped: map[string]bool{}, redirected: map[string]bool{},
			itemKeys: map[string]bool{}, items: []string{}, sitePages: map[string]int64{},
		}
		defer m.Close()
		actions := map[string]func(*rapid.T){
			"commit": m.commit, "claim": m.claim, "take": m.take, "release": m.release, "": m.check,
			"all three": func(t *rapid.T) { m.commit(t); m.claim(t); m.take(t) },
		}
		if m.durable {
			actions["reopen"] = m.reopen
		}
		t.Repeat(actions)
	})
}

func drawTask(t *rapid.T) *store.Task {
	task := Task(rapid.SampledFrom(modelHosts).Draw(t, "host"), strconv.Itoa(rapid.IntRange(0, 20).Draw(t, "path")))
	task.Request.Priority = rapid.SampledFrom([]int{0, 0, 0, 1, -1}).Draw(t, "priority")
	task.Request.Depth = rapid.IntRange(0, 1).Draw(t, "depth")
	task.Hops = rapid.IntRange(0, 1).Draw(t, "hops")
	task.Skip = rapid.SampledFrom([]string{"", "", "", "scope"}).Draw(t, "skip")
	return task
}

func drawTasks(t *rapid.T, label string) []*store.Task {
	return rapid.SliceOfN(rapid.Custom(drawTask), 0, 6).Draw(t, label)
}

// drawResult ends one of the taken tasks.
func (m *model) drawResult(t *rapid.T) *store.Result {
	i := rapid.IntRange(0, len(m.taken)-1).Draw(t, "task")
	r := &store.Result{Task: new(m.taken[i]), Next: drawTasks(t, "next")}
	m.taken = slices.Delete(m.taken, i, i+1)
	r.Outcome = rapid.SampledFrom([]store.Outcome{store.Done, store.Redirected, store.Skipped, store.Broken, store.Failed}).Draw(t, "outcome")
	if r.Outcome == store.Done {
		keys := rapid.SliceOfN(rapid.StringMatching(`[a-f]`), 0, 2)
		for i, keys := range rapid.SliceOfN(keys, 0, 3).Draw(t, "items") {
			r.Items = append(r.Items, store.Item{Data: []byte(r.Task.Key + "#" + strconv.Itoa(i)), Keys: keys})
		}
	}
	return r
}

func (m *model) commit(t *rapid.T) {
	batch := &store.Batch{Seeds: drawTasks(t, "seeds")}
	for range rapid.IntRange(0, min(4, len(m.taken))).Draw(t, "results") {
		batch.Results = append(batch.Results, m.drawResult(t))
	}
	receipt := m.CommitBatch(batch)
	m.Equal(m.admitTasks(batch.Seeds), receipt.Seeds)
	m.Len(receipt.Results, len(batch.Results))
	for i, r := range batch.Results {
		switch r.Outcome {
		case store.Redirected:
			m.redirected[r.Task.Key] = true
		case store.Done, store.Broken, store.Failed:
			m.sitePages[r.Task.Site]++
		}
		recorded := receipt.Results[i]
		m.Same(r, recorded.Result)
		m.Equal(m.admitTasks(r.Next), recorded.Links)
		m.Equal(m.admitItems(r.Items), append([]store.Item(nil), recorded.Items...))
	}
}

func (m *model) admitItems(items []store.Item) (kept []store.Item) {
	for _, item := range items {
		if slices.ContainsFunc(item.Keys, func(key string) bool { return m.itemKeys[key] }) {
			continue
		}
		kept = append(kept, item)
		m.items = append(m.items, string(item.Data))
		for _, key := range item.Keys {
			m.itemKeys[key] = true
		}
	}
	return kept
}

func (m *model) admitTasks(tasks []*store.Task) (admitted store.Admitted) {
	for _, task := range tasks {
		comesBack := m.redirected[task.Key] && task.Hops > 0
		switch {
		case m.seen[task.Key] && !comesBack, task.Skip != "" && m.skipped[task.Key]:
			admitted.Seen++
		case task.Skip != "":
			m.skipped[task.Key] = true
			admitted.Skipped = append(admitted.Skipped, task)
		default:
			m.enqueue(task)
			admitted.Queued = append(admitted.Queued, task)
		}
	}
	return admitted
}

func (m *model) enqueue(task *store.Task) {
	m.Greater(task.ID, m.lastID)
	m.lastID = task.ID
	m.seen[task.Key] = true
	m.redirected[task.Key] = false
	m.queued = append(m.queued, *task)
	if !slices.Contains(m.waiting, task.Host) && !slices.Contains(m.claimed, task.Host) {
		m.waiting = append(m.waiting, task.Host)
	}
}

func (m *model) claim(t *rapid.T) {
	n := rapid.IntRange(1, 2).Draw(t, "n")
	want := append([]string{}, m.waiting[:min(n, len(m.waiting))]...)
	m.Equal(want, m.Claim(n))
	m.claimed, m.waiting = append(m.claimed, want...), m.waiting[len(want):]
}

func (m *model) take(t *rapid.T) {
	if len(m.claimed) == 0 {
		return
	}
	host, n := rapid.SampledFrom(m.claimed).Draw(t, "host"), rapid.IntRange(1, 5).Draw(t, "n")
	var want []*store.Task
	for len(want) < n {
		best := -1
		for i := range m.queued {
			if m.queued[i].Host == host && (best < 0 || m.queued[i].Compare(&m.queued[best]) < 0) {
				best = i
			}
		}
		if best < 0 {
			break
		}
		want = append(want, new(m.queued[best]))
		m.taken = append(m.taken, m.queued[best])
		m.queued = slices.Delete(m.queued, best, best+1)
	}
	m.Equal(want, append([]*store.Task(nil), m.Take(host, n)...))
}

func (m *model) release(t *rapid.T) {
	if len(m.claimed) == 0 {
		return
	}
	i := rapid.IntRange(0, len(m.claimed)-1).Draw(t, "host")
	host := m.claimed[i]
	ofHost := func(task store.Task) bool { return task.Host == host }
	if slices.ContainsFunc(m.taken, ofHost) {
		return
	}
	m.Release(host)
	m.claimed = slices.Delete(m.claimed, i, i+1)
	if slices.ContainsFunc(m.queued, ofHost) {
		m.waiting = append(m.waiting, host)
	}
}

func (m *model) reopen(*rapid.T) {
	tally := m.Run.Tally
	m.Reopen()
	m.Equal(tally, m.Run.Tally)
	m.queued, m.taken, m.waiting = append(m.queued, m.taken...), nil, nil
	hosts := map[string]bool{}
	for _, task := range m.queued {
		hosts[task.Host] = true
	}
	m.claimed = m.Claim(len(modelHosts))
	m.ElementsMatch(slices.Collect(maps.Keys(hosts)), m.claimed)
}

func (m *model) check(t *rapid.T) {
	want, got := map[int64]string{}, map[int64]string{}
	for _, task := range slices.Concat(m.queued, m.taken) {
		want[task.ID] = task.Key
	}
	for _, task := range All(m.Crawl, m.Store.Queued(ctx)) {
		got[task.ID] += task.Key
	}
	m.Equal(want, got)
	m.EqualValues(len(want), m.Run.Tally.Queued)
	m.EqualValues(len(m.items), m.Run.Tally.Items)
	site := rapid.SampledFrom(modelHosts).Draw(t, "site")
	m.Equal(m.sitePages[site], m.SitePages(site))
	if m.durable {
		skip := rapid.IntRange(0, len(m.items)).Draw(t, "skip")
		m.Equal(m.items[skip:], m.Items(int64(skip)))
	}
}
