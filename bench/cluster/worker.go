package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"time"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/bench/pgserver"
	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/processor"
	"github.com/trawl/trawl/components/seeds"
	"github.com/trawl/trawl/components/sender"
	"github.com/trawl/trawl/components/store/postgres"
	"github.com/trawl/trawl/factory"
)

// workerVariable holds a job in the environment of a process that is to be its worker.
const workerVariable = "TRAWL_BENCH_WORKER"

// A job is what a worker is started with.
type job struct {
	Database, Name string
	Seeds          []string
	// ListedSeeds, if set, is how many seeds to make in place of Seeds. Their pages have no links.
	ListedSeeds          int
	Concurrency, PerHost int
	Delay                time.Duration
	// Offline has a function answer, in place of the sites.
	Offline bool
	// Marks are the numbers of pages done in the job at which the worker gives a sample.
	Marks []int
	// Profiles, if set, is the folder for the worker's CPU profile.
	Profiles string
}

// A sample is what a worker writes at its first page, and at each mark.
type sample struct {
	Done       int
	Heap, Held uint64 // live after a collection; got from the system and not returned
}

// An item is about 130 bytes as JSON.
type item struct {
	URL, Title string
	Price      float64
}

func parse(_ context.Context, resp *components.Response) (components.Parsed[item], error) {
	parsed := components.Parsed[item]{Items: []item{{resp.URL, "A title of the usual length, for a product on a page", 12.5}}}
	links, err := resp.Links()
	for _, link := range links {
		parsed.Follow = append(parsed.Follow, &components.Request{URL: link.URL})
	}
	return parsed, err
}

func offline(_ context.Context, req *components.Request) (*components.Response, error) {
	return &components.Response{StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {"text/html"}}, Body: page(req.URL)}, nil
}

// work is the whole life of a worker's process.
func work(settings string) error {
	var j job
	if err := json.Unmarshal([]byte(settings), &j); err != nil {
		return err
	}
	if j.Profiles != "" {
		stop, err := pgserver.Profile(filepath.Join(j.Profiles, fmt.Sprintf("%s-%d.pprof", j.Name, os.Getpid())))
		if err != nil {
			return err
		}
		defer stop()
	}
	var client components.HTTPSender = sender.HTTP(&sender.Options{UserAgent: fmt.Sprint(os.Getpid()), Timeout: time.Hour})
	if j.Offline {
		client = components.SendFunc(offline)
	}
	marks := append([]int{0}, j.Marks...)
	c, err := factory.New(client, components.ParseFunc(parse), processor.Identity[item](), nil).Pool(&trawl.Options{
		Store: postgres.New(j.Database, j.Name, nil), Concurrency: j.Concurrency, PerHost: j.PerHost, Delay: j.Delay,
		Observer: func(e trawl.Event) {
			if e.Outcome == trawl.Done && len(marks) > 0 && e.Totals.Done >= marks[0] {
				marks = marks[1:]
				writeSample(e.Totals.Done)
			}
		},
	})
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if _, err := c.RunAndSave(ctx, j.seeds()); ctx.Err() == nil {
		return err
	}
	return nil
}

func (j job) seeds() components.Seeds {
	if j.ListedSeeds == 0 {
		return seeds.URLs(j.Seeds...)
	}
	return func(context.Context) iter.Seq2[*components.Request, error] {
		return func(yield func(*components.Request, error) bool) {
			for n := range j.ListedSeeds {
				if !yield(&components.Request{URL: fmt.Sprintf("http://host%d.test/listed%d", n%100, n)}, nil) {
					return
				}
			}
		}
	}
}

func writeSample(done int) {
	runtime.GC()
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	_ = json.NewEncoder(os.Stdout).Encode(sample{done, m.HeapAlloc, m.Sys - m.HeapReleased})
}

// A worker is a process, as its parent sees it.
type worker struct {
	*exec.Cmd
	samples *json.Decoder
}

// start starts a worker, which is killed when ctx ends.
func (j job) start(ctx context.Context) (*worker, error) {
	self, badPath := os.Executable()
	settings, badJob := json.Marshal(j)
	cmd := exec.CommandContext(ctx, self)
	cmd.Env, cmd.Stderr = append(os.Environ(), workerVariable+"="+string(settings)), os.Stderr
	out, badPipe := cmd.StdoutPipe()
	if err := errors.Join(badPath, badJob, badPipe); err != nil {
		return nil, err
	}
	return &worker{cmd, json.NewDecoder(out)}, cmd.Start()
}

func (w *worker) next() (s sample, err error) {
	err = w.samples.Decode(&s)
	return s, err
}

// stop interrupts the workers, and returns the CPU time that they used.
func stop(workers ...*worker) (cpu time.Duration, err error) {
	for _, w := range workers {
		err = errors.Join(err, w.Process.Signal(os.Interrupt))
	}
	for _, w := range workers {
		err = errors.Join(err, w.Wait())
		cpu += w.ProcessState.UserTime() + w.ProcessState.SystemTime()
	}
	return cpu, err
}
