package jetstream

import (
	"time"

	"github.com/trawl/trawl/internal/codec/wire"
)

// A kind says what an entry does. Stored runs hold these numbers.
type kind uint8

const (
	kindBeat    kind = iota // only renews the worker's lease, as every entry does
	kindCommit              // pages, whose items are in parts
	kindClaim               // up to n hosts
	kindRelease             // the hosts in paces
	kindPace                // paces
	kindBegin               // work on task begins
	kindLine                // the worker joins the line to lead
	kindFinish              // the run is over, and good if n is 1
	kindLeave               // the worker gives up all that it holds
	kindLarge               // the real entry is in parts
)

// An entry is one step of one worker.
type entry struct {
	kind   kind
	worker string
	number int64         // rises with each of the worker's entries; 0 where a repeat does no harm
	lapses int           // how many lapses of its lease the worker has dealt with
	sent   time.Duration // by the worker's clock, since it started

	n     int
	task  place
	paces []pace
	parts []uint64
	pages []byte

	// The server sets these.
	seq uint64
	at  time.Time
}

// A pace counts its wait from its entry's time, so the workers' clocks need not agree.
type pace struct {
	host        string
	wait, delay time.Duration
}

// A place is where a task is in the queue.
type place struct {
	host   string
	bundle int64 // the ID of the bundle's first task
	index  int
}

func (e *entry) encode() []byte {
	b := wire.Text(wire.Int(make([]byte, 0, 64+len(e.pages)), e.kind), e.worker)
	b = wire.Int(wire.Int(wire.Int(wire.Int(b, e.number), e.lapses), e.sent), e.n)
	b = wire.Int(wire.Int(wire.Text(b, e.task.host), e.task.bundle), e.task.index)
	b = wire.Int(b, len(e.paces))
	for _, p := range e.paces {
		b = wire.Int(wire.Int(wire.Text(b, p.host), p.wait), p.delay)
	}
	b = wire.Int(b, len(e.parts))
	for _, seq := range e.parts {
		b = wire.Int(b, int64(seq))
	}
	return wire.Text(b, e.pages)
}

func decodeEntry(data []byte) (*entry, error) {
	r := wire.NewReader(data)
	e := &entry{
		kind: kind(r.Int()), worker: r.Text(), number: r.Int64(), lapses: r.Int(), sent: time.Duration(r.Int64()),
		n: r.Int(), task: place{r.Text(), r.Int64(), r.Int()},
	}
	for range r.Count() {
		e.paces = append(e.paces, pace{r.Text(), time.Duration(r.Int64()), time.Duration(r.Int64())})
	}
	for range r.Count() {
		e.parts = append(e.parts, uint64(r.Int64()))
	}
	e.pages = r.Bytes()
	return e, r.Err()
}
