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

	queued, taken        []store.Task
	waiting, claimed     []string
	seen, skipped, moved map[string]bool
	itemKeys             map[string]bool
	items                []string
	spent                map[string]int64
	lastID               int64
}

var modelHosts = []string{"", "a", "b"}

func checkModel(outer *testing.T, subject Subject) {
	Check(outer, 20, func(t *rapid.T) {
		m := &model{
			Crawl: Start(t, subject.New(outer), store.Job{CountSites: true}), durable: subject.Durable,
			seen: map[string]bool{}, skipped: map[string]bool{}, moved: map[string]bool{},
			itemKeys: map[string]bool{}, items: []string{}, spent: map[string]int64{},
		}
		defer m.Close()
		actions := map[string]func(*rapid.T){
			"commit": m.commit, "claim": m.claim, "take": m.take, "release": m.release, "": m.check,
			"round": func(t *rapid.T) { m.commit(t); m.claim(t); m.take(t) },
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

func (m *model) drawPage(t *rapid.T) *store.Page {
	p := &store.Page{Next: rapid.SliceOfN(rapid.Custom(drawTask), 0, 6).Draw(t, "next")}
	if len(m.taken) == 0 {
		return p
	}
	i := rapid.IntRange(0, len(m.taken)-1).Draw(t, "task")
	p.Task = new(m.taken[i])
	m.taken = slices.Delete(m.taken, i, i+1)
	p.Outcome = rapid.SampledFrom([]store.Outcome{store.Done, store.Moved, store.Skipped, store.Broken, store.Failed}).Draw(t, "outcome")
	if p.Outcome == store.Done {
		keys := rapid.SliceOfN(rapid.StringMatching(`[a-f]`), 0, 2)
		for i, keys := range rapid.SliceOfN(keys, 0, 3).Draw(t, "items") {
			p.Items = append(p.Items, store.Item{Data: []byte(p.Task.Key + "#" + strconv.Itoa(i)), Keys: keys})
		}
	}
	return p
}

func (m *model) commit(t *rapid.T) {
	pages := make([]*store.Page, rapid.IntRange(1, 4).Draw(t, "pages"))
	for i := range pages {
		pages[i] = m.drawPage(t)
	}
	m.Commit(pages...)
	for _, p := range pages {
		switch p.Outcome {
		case store.Moved:
			m.moved[p.Task.Key] = true
		case store.Done, store.Broken, store.Failed:
			m.spent[p.Task.Site]++
		}
		for _, task := range p.Next {
			m.add(task)
		}
		for _, item := range p.Items {
			m.Equal(slices.ContainsFunc(item.Keys, func(key string) bool { return m.itemKeys[key] }), item.Duplicate)
			if !item.Duplicate {
				m.items = append(m.items, string(item.Data))
				for _, key := range item.Keys {
					m.itemKeys[key] = true
				}
			}
		}
	}
}

func (m *model) add(task *store.Task) {
	comesBack := m.moved[task.Key] && task.Hops > 0
	m.Equal(m.seen[task.Key] && !comesBack || task.Skip != "" && m.skipped[task.Key], task.Seen, task.Key)
	switch {
	case task.Seen:
	case task.Skip != "":
		m.skipped[task.Key] = true
	default:
		m.Greater(task.ID, m.lastID)
		m.lastID, m.seen[task.Key], m.moved[task.Key] = task.ID, true, false
		m.queued = append(m.queued, *task)
		if !slices.Contains(m.waiting, task.Host) && !slices.Contains(m.claimed, task.Host) {
			m.waiting = append(m.waiting, task.Host)
		}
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
			if m.queued[i].Host == host && (best < 0 || m.queued[i].Before(&m.queued[best])) {
				best = i
			}
		}
		if best < 0 {
			break
		}
		want, m.taken = append(want, new(m.queued[best])), append(m.taken, m.queued[best])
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
	if m.claimed = slices.Delete(m.claimed, i, i+1); slices.ContainsFunc(m.queued, ofHost) {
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
	m.Equal(m.spent[site], m.Spent(site))
	if m.durable {
		skip := rapid.IntRange(0, len(m.items)).Draw(t, "skip")
		m.Equal(m.items[skip:], m.Items(int64(skip)))
	}
}
