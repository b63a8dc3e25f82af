package jetstream

import (
	"maps"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/trawl/trawl/internal/store"
	"github.com/trawl/trawl/internal/store/storetest"
)

// A history is a log that workers write in any order, late and repeatedly. One
// state gets each commit's own pages, as their writer does, and one the bytes.
type history struct {
	writer, reader *state
	now            time.Time
	number         int64
	sent           []*entry
	tasks          map[place]store.Task // all that were ever queued
	places         []place
	kept           map[string]int
}

func newHistory() *history {
	run := &header{Lease: 10 * time.Second}
	h := &history{writer: newState(run), reader: newState(run), now: time.Unix(1, 0), tasks: map[place]store.Task{}, kept: map[string]int{}}
	h.writer.queued = func(host *host, b *bundle) {
		tasks, _ := store.DecodeTasks(b.data)
		for i, task := range tasks {
			at := place{host.name, b.id, i}
			h.tasks[at], h.places = *task, append(h.places, at)
		}
	}
	return h
}

func (h *history) write(t *rapid.T, e *entry, c *call) {
	h.number++
	e.worker, e.number = rapid.SampledFrom([]string{"x", "y", "z"}).Draw(t, "worker"), h.number
	if m := h.writer.members[e.worker]; m != nil {
		e.lapses = m.lapses
	}
	h.sent = append(h.sent, e)
	h.deliver(t, e, c)
}

func (h *history) deliver(t *rapid.T, e *entry, c *call) {
	h.now = h.now.Add(time.Duration(rapid.IntRange(0, 3).Draw(t, "seconds")) * time.Second)
	for s, c := range map[*state]*call{h.writer: c, h.reader: {}} {
		read, err := decodeEntry(e.encode())
		require.NoError(t, err)
		read.at = h.now
		require.NoError(t, s.apply(read, c))
	}
}

func (h *history) commit(t *rapid.T) {
	p, at := &store.Page{}, place{}
	if len(h.places) > 0 {
		at = rapid.SampledFrom(h.places).Draw(t, "task")
		p = storetest.Done(new(h.tasks[at]), "item")
	}
	for range rapid.IntRange(0, 3).Draw(t, "links") {
		p.Next = append(p.Next, storetest.Task(rapid.StringMatching(`[a-d]`).Draw(t, "host"), rapid.StringMatching(`[0-3]`).Draw(t, "path")))
	}
	c := &commit{[]*store.Page{p}, []place{at}}
	h.write(t, &entry{kind: kindCommit, pages: c.encode()}, &call{commit: c})
	if p.Task != nil && !p.Task.Seen {
		h.kept[p.Task.Key]++
		require.Equal(t, 1, h.kept[p.Task.Key])
	}
}

func (h *history) check(t *rapid.T) {
	require.Equal(t, h.writer.tally, h.reader.tally)
	require.EqualValues(t, len(h.kept), h.reader.tally.Items)
	require.EqualValues(t, len(h.tasks)-len(h.kept), h.reader.tally.Queued)
	owners := map[*host]int{}
	for _, waiting := range h.reader.waiting {
		owners[waiting]++
	}
	for name, m := range h.reader.members {
		require.ElementsMatch(t, slices.Collect(maps.Keys(h.writer.members[name].hosts)), slices.Collect(maps.Keys(m.hosts)))
		for _, held := range m.hosts {
			require.False(t, h.now.After(m.expires))
			owners[held]++
		}
	}
	for _, host := range h.reader.hosts {
		if len(host.bundles) > 0 {
			require.Equal(t, 1, owners[host], "a host with tasks is waiting, or has one holder")
		}
	}
}

func TestAnyLogCommitsEachTaskOnceForAllWhoReadIt(t *testing.T) {
	storetest.Check(t, 200, func(t *rapid.T) {
		h := newHistory()
		t.Repeat(map[string]func(*rapid.T){
			"": h.check, "commit": h.commit, "commit more": h.commit,
			"claim": func(t *rapid.T) { h.write(t, &entry{kind: kindClaim, n: 4}, &call{}) },
			"release": func(t *rapid.T) {
				h.write(t, &entry{kind: kindRelease, paces: []pace{{host: rapid.StringMatching(`[a-d]`).Draw(t, "host")}}}, &call{})
			},
			"repeat": func(t *rapid.T) {
				if len(h.sent) > 0 {
					h.deliver(t, rapid.SampledFrom(h.sent).Draw(t, "entry"), &call{})
				}
			},
		})
	})
}

func TestSharesSettleEvenly(t *testing.T) {
	storetest.Check(t, 100, func(t *rapid.T) {
		s := newState(&header{Lease: time.Hour})
		hosts := rapid.IntRange(1, 40).Draw(t, "hosts")
		for i := range hosts {
			task := storetest.Task(strconv.Itoa(i), "")
			s.enqueue([]*store.Task{task})
		}
		for i := range rapid.IntRange(1, 6).Draw(t, "workers") {
			s.renew(strconv.Itoa(i))
			for range hosts {
				for _, m := range s.alive {
					s.claim(m, hosts)
					for _, name := range slices.Sorted(maps.Keys(m.hosts))[:max(s.excess(m), 0)] {
						s.release(m.hosts[name])
					}
				}
			}
			for _, m := range s.alive {
				s.claim(m, hosts)
			}
			require.Empty(t, s.waiting)
			for _, m := range s.alive {
				require.GreaterOrEqual(t, len(m.hosts), hosts/len(s.alive))
				require.LessOrEqual(t, s.excess(m), 0)
			}
		}
	})
}
