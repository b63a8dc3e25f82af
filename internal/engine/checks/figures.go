package checks

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"math"
	"slices"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/record/codec"
	"github.com/trawl/trawl/internal/record/wire"
)

const (
	// recentRuns is for how many good runs a figure stays the best.
	recentRuns = 30
	// fewItems is the least number of items whose loss or likeness means anything.
	fewItems = 5
	// manyValues is how many different values make a field one that varies.
	manyValues = 8
	// significant is how many standard deviations set a fall apart from chance.
	significant = 3
)

// figures describe the items of a job, a route or a site: those of one run, or
// the best of the recent good runs.
type figures struct {
	Items  int64
	Age    int // good runs since there were that many
	Fields []field
}

// A field holds the figures of one field.
type field struct {
	store.FieldTally
	Of     int64   // items that have the field
	Age    int     // good runs since it was that well filled
	Lapsed bool    // one of those runs, or of the earlier ones, had items without a value
	Values []int64 // digests of up to manyValues different values; a Tally has none
}

// figuresOf adds up the figures of some routes.
func figuresOf(t *store.Tally, routes ...string) *figures {
	all := &figures{}
	for _, name := range routes {
		if route := t.Routes[name]; route != nil {
			one := figures{Items: route.Items}
			for _, f := range route.Fields {
				one.Fields = append(one.Fields, field{FieldTally: f, Of: route.Items})
			}
			all.merge(&one)
		}
	}
	return all
}

// field returns the named field, which is empty if there is none.
func (g *figures) field(name string) field {
	if i := g.index(name); i >= 0 {
		return g.Fields[i]
	}
	return field{}
}

func (g *figures) index(name string) int {
	return slices.IndexFunc(g.Fields, func(f field) bool { return f.Name == name })
}

// place finds or adds a field, which is most likely at the given index. It
// returns nil if there is no room for another.
func (g *figures) place(name string, likely int) *field {
	if likely >= len(g.Fields) || g.Fields[likely].Name != name {
		likely = g.index(name)
	}
	switch {
	case likely >= 0:
		return &g.Fields[likely]
	case len(g.Fields) == store.MaxFields:
		return nil
	}
	g.Fields = append(g.Fields, field{FieldTally: store.FieldTally{Name: name}})
	return &g.Fields[len(g.Fields)-1]
}

// count adds an item from the page at url.
func (g *figures) count(item components.Record, url string) {
	g.Items++
	for i, cell := range item {
		f := g.place(cell.Name, i)
		if f == nil {
			continue
		}
		f.Of++
		fill := store.FillOfField(cell)
		f.Add(fill, url)
		if fill.Filled && len(f.Values) < manyValues {
			var buffer [128]byte
			data, _ := codec.AppendValue(buffer[:0], cell.Value) // it was stored, so it can be encoded
			f.addValue(int64(crc32.ChecksumIEEE(data)))
		}
	}
}

func (f *field) addValue(digest int64) {
	if len(f.Values) < manyValues && !slices.Contains(f.Values, digest) {
		f.Values = append(f.Values, digest)
	}
}

// merge adds the figures of other items of the same run.
func (g *figures) merge(other *figures) {
	g.Items += other.Items
	for i, add := range other.Fields {
		if f := g.place(add.Name, i); f != nil {
			f.Of += add.Of
			f.Filled += add.Filled
			f.Zeros += add.Zeros
			f.EmptyAt, f.ZeroAt = cmp.Or(f.EmptyAt, add.EmptyAt), cmp.Or(f.ZeroAt, add.ZeroAt)
			for _, digest := range add.Values {
				f.addValue(digest)
			}
		}
	}
}

// A loss is what became of the earlier items that a run lacks, apart from those that are gone.
type loss struct {
	unknown   int64
	withdrawn int64 // no longer expected, since their seed was taken away or they were unknown for long
}

// countAlarm says, if it is so, that the items fell to less than half of the
// best. Unknown items are judged by themselves, so they count as present.
func countAlarm(best, now *figures, lost loss, where string) []string {
	expected, reached := best.Items-lost.withdrawn, now.Items+lost.unknown
	fall := expected - reached
	beyondChance := float64(fall) > significant*math.Sqrt(float64(expected)) || 4*reached < expected && fall >= fewItems
	if 2*reached >= expected || !beyondChance {
		return nil
	}
	return []string{fmt.Sprintf("the items%s fell from %d to %d", where, expected, now.Items)}
}

// fillAlarms says which fields are much less often filled than at best. With
// sameFields, one that no item has any more counts as empty.
func fillAlarms(best, now *figures, sameFields bool, where string) (alarms []string) {
	for _, was := range best.Fields {
		is := now.field(was.Name)
		if is.Of == 0 && sameFields && was.Filled == best.Items {
			is.Of = now.Items
		}
		switch {
		case is.Of == 0 || was.Filled == 0:
		case was.collapsedTo(is.Filled, is.Of):
			alarms = append(alarms, fmt.Sprintf("field %s%s was filled in %d of %d items and is now in %d of %d%s",
				was.Name, where, was.Filled, was.Of, is.Filled, is.Of, asAt(is.EmptyAt)))
		case was.rarelyZero() && is.Zeros > 0 && was.collapsedTo(is.Filled-is.Zeros, is.Of):
			alarms = append(alarms, fmt.Sprintf("field %s%s was 0 in %d of %d items and is now in %d of %d%s",
				was.Name, where, was.Zeros, was.Of, is.Zeros, is.Of, asAt(is.ZeroAt)))
		}
	}
	return alarms
}

// samenessAlarms says which fields used to vary, and now have one value.
func samenessAlarms(best, now *figures, where string) (alarms []string) {
	for _, was := range best.Fields {
		varied := len(was.Values) == manyValues || int64(len(was.Values)) == was.Filled && was.Filled > 2
		is := now.field(was.Name)
		if varied && len(is.Values) == 1 && is.Zeros == 0 && is.Filled >= min(fewItems, was.Filled) {
			alarms = append(alarms, fmt.Sprintf("field %s%s had many values and now has the same one in all %d items", was.Name, where, is.Filled))
		}
	}
	return alarms
}

func (f field) rarelyZero() bool { return 10*f.Zeros <= f.Filled }

func (f field) neverZero() bool { return f.Filled > 0 && f.Zeros == 0 }

// collapsedTo reports a fill rate that halved or lost 25 points, or that went
// from every item, always, to none.
func (f field) collapsedTo(filled, of int64) bool {
	if filled == 0 && f.Filled == f.Of && (!f.Lapsed || min(f.Of, of) > 2) {
		return true
	}
	was, is := f.rate(), float64(filled)/float64(of)
	pooled := float64(f.Filled+filled) / float64(f.Of+of)
	deviation := math.Sqrt(pooled * (1 - pooled) * (1/float64(f.Of) + 1/float64(of)))
	return (is < was/2 || was-is >= 0.25) && was-is > significant*deviation
}

func (f field) rate() float64 { return float64(f.Filled) / float64(max(f.Of, 1)) }

// bestAfter returns the best figures once a good run has joined the recent ones.
// best may be nil.
func bestAfter(best, now *figures, lost loss) *figures {
	best = cmp.Or(best, &figures{})
	next := &figures{Items: now.Items + lost.unknown}
	if expected := best.Items - lost.withdrawn; expected > next.Items && best.Age < recentRuns {
		next.Items, next.Age = expected, best.Age+1
	}
	if now.Items == 0 { // which tells nothing of the fields
		next.Fields = best.Fields
	}
	for _, f := range now.Fields {
		was := best.field(f.Name)
		lapsed := was.Lapsed || f.Filled < f.Of
		if len(f.Values) < len(was.Values) && f.Filled < fewItems {
			f.Values = was.Values
		}
		// A figure from few items does not displace an equal one from many.
		if (was.rate() > f.rate() || was.rate() == f.rate() && was.Of > 2*f.Of) && was.Age < recentRuns {
			f.Of, f.Filled, f.Zeros, f.Age = was.Of, was.Filled, was.Zeros, was.Age+1
		}
		f.Lapsed, f.EmptyAt, f.ZeroAt = lapsed, "", ""
		next.Fields = append(next.Fields, f)
	}
	return next
}

func (g *figures) append(b []byte) []byte {
	b = wire.Int(wire.Int(wire.Int(b, g.Items), g.Age), len(g.Fields))
	for _, f := range g.Fields {
		b = wire.Text(wire.Text(wire.Text(b, f.Name), f.EmptyAt), f.ZeroAt)
		b = wire.Int(wire.Int(wire.Int(b, f.Of), f.Filled), f.Zeros)
		b = wire.Int(wire.Bool(wire.Int(b, f.Age), f.Lapsed), len(f.Values))
		for _, digest := range f.Values {
			b = wire.Int(b, digest)
		}
	}
	return b
}

func readFigures(r *wire.Reader) *figures {
	g := &figures{Items: r.Int64(), Age: r.Int()}
	for range r.Count() {
		var f field
		f.Name, f.EmptyAt, f.ZeroAt = r.Text(), r.Text(), r.Text()
		f.Of, f.Filled, f.Zeros, f.Age, f.Lapsed = r.Int64(), r.Int64(), r.Int64(), r.Int(), r.Bool()
		for range r.Count() {
			f.Values = append(f.Values, r.Int64())
		}
		g.Fields = append(g.Fields, f)
	}
	return g
}
