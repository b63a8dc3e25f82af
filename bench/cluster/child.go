package main

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/processor"
	"github.com/trawl/trawl/components/seeds"
	"github.com/trawl/trawl/components/sender"
	"github.com/trawl/trawl/components/store/jetstream"
	"github.com/trawl/trawl/factory"
)

// A child is this program again, as a worker of a job or, with none, as the server.
type child struct {
	*exec.Cmd
	in  io.WriteCloser
	out *json.Decoder
}

func start(j *job) (*child, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	c := &child{Cmd: exec.Command(self, "child")}
	c.Stderr = os.Stderr
	if c.in, err = c.StdinPipe(); err != nil {
		return nil, err
	}
	out, err := c.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := c.Start(); err != nil {
		return nil, err
	}
	c.out = json.NewDecoder(out)
	return c, json.NewEncoder(c.in).Encode(j)
}

func (c *child) end() {
	_ = c.Process.Kill()
	_ = c.Wait()
}

func runChild() error {
	var j *job
	if err := json.NewDecoder(os.Stdin).Decode(&j); err != nil {
		return err
	}
	if j == nil {
		return serve()
	}
	return j.work()
}

type serverReport struct {
	Disk   uint64
	Memory int64 // resident, at the end
}

// serve runs a server until standard input ends.
func serve() error {
	dir, err := os.MkdirTemp("", "trawl-cluster")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	s, err := server.NewServer(&server.Options{Host: "127.0.0.1", Port: server.RANDOM_PORT, JetStream: true, StoreDir: dir, NoLog: true})
	if err != nil {
		return err
	}
	s.Start()
	defer s.Shutdown()
	if !s.ReadyForConnections(time.Minute) {
		return errors.New("the server did not start")
	}
	if err := reply(s.ClientURL()); err != nil {
		return err
	}
	_, _ = io.Copy(io.Discard, os.Stdin)
	v, err := s.Varz(nil)
	if err != nil {
		return err
	}
	return reply(serverReport{v.JetStream.Stats.Store, v.Mem})
}

// A job crawls hosts that are binary trees of pages: the Seeds over HTTP with
// default settings, or else made-up Hosts with no network and no delay.
type job struct {
	URL          string
	Seeds        []string
	Hosts, Pages int
	Foreign      int // links on each page that are new, and out of scope
}

const articles = "/news/articles/"

// page returns the links of the page at a path, one a line.
func (j job) page(path string) (links string) {
	n, err := strconv.Atoi(strings.TrimPrefix(path, articles))
	for child := 2 * n; err == nil && child <= min(2*n+1, j.Pages); child++ {
		links += fmt.Sprintf("%s%d\n", articles, child)
	}
	return links
}

type item struct {
	URL   string `json:"url"`
	Title string `json:"title"`
}

func (j job) parse(_ context.Context, resp *components.Response) (parsed components.Parsed[item], _ error) {
	sum := sha256.Sum256([]byte(resp.URL))
	parsed.Items = []item{{resp.URL, fmt.Sprintf("%x", sum)}}
	for link := range strings.FieldsSeq(string(resp.Body)) {
		parsed.Follow = append(parsed.Follow, &components.Request{URL: link})
	}
	for i := range j.Foreign {
		parsed.Follow = append(parsed.Follow, &components.Request{URL: fmt.Sprintf("https://www.%x.example/%x", sum[i:i+4], sum[i:i+16])})
	}
	return parsed, nil
}

func (j job) send(_ context.Context, req *components.Request) (*components.Response, error) {
	_, path, _ := strings.Cut(req.URL, ".example")
	return &components.Response{StatusCode: 200, Body: []byte(j.page(path))}, nil
}

func (j job) madeUpSeeds(context.Context) iter.Seq2[*components.Request, error] {
	return func(yield func(*components.Request, error) bool) {
		for i := 0; i < j.Hosts && yield(&components.Request{URL: fmt.Sprintf("https://site%d.example%s1", i, articles)}, nil); {
			i++
		}
	}
}

type workerReport struct {
	Items  int
	Joined time.Duration
	Heap   uint64 // live, once it had joined
}

func (j job) work() error {
	var r workerReport
	began := time.Now()
	opts := &trawl.Options{Store: jetstream.New(j.URL, "bench", nil), Observer: func(e trawl.Event) {
		if e.Outcome == trawl.Started {
			r.Joined = time.Since(began)
			var stats runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&stats)
			r.Heap = stats.HeapAlloc
		}
	}}
	var web components.HTTPSender = sender.HTTP(nil)
	source := seeds.URLs(j.Seeds...)
	if j.Hosts > 0 {
		web, source, opts.Delay, opts.PerHost = components.SendFunc(j.send), j.madeUpSeeds, trawl.None, trawl.None
	}
	c, err := factory.New(web, components.ParseFunc(j.parse), processor.Identity[item](), nil).Pool(opts)
	if err != nil {
		return err
	}
	report, err := c.RunAndSave(context.Background(), source)
	if err != nil {
		return err
	}
	r.Items = report.Items
	return reply(r)
}
