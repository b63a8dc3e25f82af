// Package inflight finds the page that keeps killing a job, so that the job can
// go on without it.
//
// A small file lies beside the store while a process runs. One that finds it
// there knows that the last process died, and from then on notes each task in
// it before the task starts. A run that has never died pays nothing. The writes
// are not synced: they need only outlive the process.
package inflight

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"sync"

	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/engine/store"
)

// The numbers of deaths that a task must have been in flight at, to be tried
// alone and to fail. It is tried alone twice, because a kill from outside looks
// the same as a crash, and may meet it once by chance.
const (
	aloneAfter = 2
	failAfter  = aloneAfter + 2
)

var errKills = fmt.Errorf("the job died %d times while this page was in flight, the last two times with no other", failAfter)

// A record is one slot of the file. Its TaskID is 0 if the slot is free.
type record struct {
	TaskID int64
	// Deaths is what the next process is to take for the task's deaths. While
	// the task runs, it counts one more than there have been.
	Deaths int64
}

const recordSize = 16

// A Log is the file of one run. It is safe for concurrent use, and a nil Log
// only runs tasks.
type Log struct {
	file     *os.File
	start    int64 // of the records
	watching bool
	earlier  map[int64]earlierTask // by task ID; never changed
	alone    sync.RWMutex          // locked by a task that is tried alone; the others share it

	mu    sync.Mutex
	free  []int64
	slots int64
}

// An earlierTask is one that was in flight when an earlier process died.
type earlierTask struct{ slot, deaths int64 }

// Open reads what an earlier process of the run left at path, and takes the file over.
func Open(path, runID string) (*Log, error) {
	old, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	data := []byte("trawl in flight 1 " + runID + "\n")
	l := &Log{start: int64(len(data)), earlier: map[int64]earlierTask{}}
	old, l.watching = bytes.CutPrefix(old, data)
	for slot := range slices.Chunk(old, recordSize) {
		var r record
		if _, err := binary.Decode(slot, binary.BigEndian, &r); err == nil && l.watching && r.TaskID != 0 {
			l.earlier[r.TaskID] = earlierTask{l.slots, r.Deaths}
			l.slots++
			data = append(data, slot...)
		}
	}
	if l.file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600); err != nil {
		return nil, err
	}
	if _, err := l.file.Write(data); err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

// Close removes the file, which tells the next process that this one did not die.
func (l *Log) Close() error {
	if l == nil {
		return nil
	}
	err := errors.Join(l.file.Close(), os.Remove(l.file.Name()))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// Run calls run for a task, alone if the job has died with it before, or fails the
// task if it is known to kill the job. It calls idle before it waits for other tasks.
func (l *Log) Run(task *store.Task, idle func(), run func() *store.Result) *store.Result {
	if l == nil || !l.watching {
		return run()
	}
	s, wasInFlight := l.earlier[task.ID]
	switch {
	case s.deaths >= failAfter: // its record stays, in case the job dies before this is committed
		return store.FailedResult(task, crawl.FailKillsJob, errKills)
	case s.deaths >= aloneAfter:
		idle()
		l.alone.Lock()
		defer l.alone.Unlock()
	default:
		if !l.alone.TryRLock() {
			idle()
			l.alone.RLock()
		}
		defer l.alone.RUnlock()
	}
	if !wasInFlight {
		s.slot = l.takeSlot()
	}
	l.write(s.slot, record{task.ID, s.deaths + 1})
	result := run() // a panic that ends the process leaves the record
	l.write(s.slot, record{})
	l.freeSlot(s.slot)
	return result
}

func (l *Log) write(slot int64, r record) {
	data, _ := binary.Append(nil, binary.BigEndian, r) // its size is fixed
	// A disk that fails will stop the store, which matters more.
	_, _ = l.file.WriteAt(data, l.start+slot*recordSize)
}

func (l *Log) takeSlot() int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.free) == 0 {
		l.slots++
		return l.slots - 1
	}
	slot := l.free[len(l.free)-1]
	l.free = l.free[:len(l.free)-1]
	return slot
}

func (l *Log) freeSlot(slot int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.free = append(l.free, slot)
}
