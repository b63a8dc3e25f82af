package job

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/store/sqlite"
	"github.com/trawl/trawl/persistence"
	"github.com/trawl/trawl/persistence/output"
)

// Options connect a job to the program that runs it.
type Options struct {
	Stdout   io.Writer // where items go when the job has no output; os.Stdout by default
	Logger   *slog.Logger
	Observer func(trawl.Event)
}

// A Runner is a job that is wired and checked.
type Runner struct {
	crawler trawl.Crawler[record]
	seeds   components.Seeds
	outputs components.Layers
	folder  string // of the store, if it lies among files that the job makes folders for
	scratch bool   // the folder, with the store, lasts for one run
}

// Prepare wires the job and reports all its mistakes. It makes no request and
// writes nothing.
func (j *Job) Prepare(opts *Options) (*Runner, error) {
	opts = cmp.Or(opts, &Options{})
	j = j.withReplayer()
	seeds, badSeeds := j.seeds()
	if badSeeds != nil && j.ReadsArchive() { // the sender would say it again
		return nil, badSeeds
	}
	if badSeeds == nil && len(j.Keep) > 0 && !j.followsLinks() {
		seeds = eachRow(seeds)
	}
	options := j.options()
	options.Logger, options.Observer = opts.Logger, opts.Observer
	if j.Changes != "" {
		csv := j.csv()
		csv.Columns = []string{"change"} // a header, even when nothing has changed
		options.Changes = output.New[record](string(j.Changes), &output.Options{Stdout: opts.Stdout, Table: "changes", CSV: csv})
	}
	var persister components.Persister[record]
	if j.Cluster == "" || len(j.Output) > 0 { // a worker's items can stay in the cluster
		persister = j.persister(opts.Stdout)
	}
	r := &Runner{seeds: seeds, outputs: components.LayersOf(persister, options.Changes)}

	var badStore error
	if shared, err := j.SharedStore(); err != nil {
		badStore = err
	} else if shared != nil {
		options.Store = shared
	} else if path := j.StorePath(); path != "" {
		options.Store = sqlite.New(path)
		if j.Store == "" {
			r.folder = filepath.Dir(path)
		}
	} else if j.needsScratchStore() {
		r.folder, r.scratch = filepath.Join(os.TempDir(), "trawl-"+rand.Text()), true
		options.Store = sqlite.New(filepath.Join(r.folder, "job.trawl"))
	}
	if options.Store != nil && badSeeds == nil {
		options.Job, options.Version, badStore = j.identity()
	}
	var badWiring error
	if f := j.factory(j.sender(), persister, watched); j.Ordered {
		r.crawler, badWiring = f.Executor(options)
	} else {
		r.crawler, badWiring = f.Pool(options)
	}
	if err := errors.Join(badSeeds, badStore, j.check(), j.checkSites(), badWiring); err != nil {
		return nil, err
	}
	return r, nil
}

// Run runs the job, as [trawl.PoolCrawler.RunAndSave] does.
func (r *Runner) Run(ctx context.Context) (*trawl.Report, error) {
	if r.folder != "" {
		if err := os.MkdirAll(r.folder, 0o777); err != nil {
			return &trawl.Report{}, err
		}
	}
	if r.scratch {
		defer os.RemoveAll(r.folder)
	}
	return r.crawler.RunAndSave(ctx, r.seeds)
}

// Written names the files, folders and databases that the last run wrote.
func (r *Runner) Written() (paths []string) {
	for _, path := range r.outputs.Written() {
		if !slices.Contains(paths, path) { // levels may share a database
			paths = append(paths, path)
		}
	}
	return paths
}

// Persister returns the persister that writes to all the outputs or, if there
// are none, JSON Lines to stdout.
func (o *Outputs) Persister(stdout io.Writer) components.Persister[components.Record] {
	return o.persisterWith(nil, stdout)
}

// persisterWith is Persister with the first columns of a CSV.
func (o *Outputs) persisterWith(columns []string, stdout io.Writer) components.Persister[record] {
	opts := &output.Options{Stdout: stdout, Table: o.Table, Key: o.Key, Batch: o.Batch, CSV: o.csv()}
	opts.CSV.Columns = columns
	var all []components.Persister[record]
	for _, target := range o.Output {
		all = append(all, output.New[record](string(target), opts))
	}
	if len(all) == 0 {
		return output.New[record]("-", opts)
	}
	return persistence.FanOut(all...)
}

// knownColumns returns the fields of a job whose good runs may have no items,
// so that its CSV has a header even then. It is nil if only the data can tell.
func (j *Job) knownColumns() (names []string) {
	routes := j.allRoutes()
	if mayBeEmpty := j.Incremental || j.AllowEmpty; !mayBeEmpty || len(routes) != 1 {
		return nil
	}
	for _, f := range j.fieldsOf(routes[0]) {
		names = append(names, f.Name)
	}
	return names
}

func (o *Outputs) csv() persistence.CSVOptions {
	return persistence.CSVOptions{Separator: rune(o.CSVSeparator), NoHeader: o.CSVNoHeader, Null: o.CSVNull, BOM: o.CSVBOM, Raw: o.CSVRaw}
}

// options returns the crawler's options, apart from its store and its listeners.
func (j *Job) options() *trawl.Options {
	return &trawl.Options{
		Concurrency: j.Concurrency, PerHost: j.PerHost, Delay: time.Duration(orNone(j.Delay)), IgnoreRobots: j.IgnoreRobots || j.ReadsArchive(),
		Scope: j.Scope, Allow: j.Allow, Deny: j.Deny, Block: j.Block, IgnoreParams: j.IgnoreParams, DropQuery: j.DropQuery,
		NoTrapCheck: j.NoTrapCheck, SkipNoIndex: j.SkipNoIndex,
		MaxItems: j.MaxItems, MaxPages: j.MaxPages, MaxPagesPerSite: j.MaxPagesPerSite, MaxTime: time.Duration(j.MaxTime),
		MaxDepth: orZero(j.MaxDepth, trawl.None), MaxDirectoryDepth: orZero(j.MaxDirectoryDepth, trawl.None),
		Require: j.Require, MinItems: j.minItems(), MaxUnknown: orZero(j.MaxUnknown, 0), Accept: j.Accept,
		Fresh: j.Fresh, Incremental: j.Incremental, RetryFailed: j.RetryFailed, Key: j.Key, MaxMemory: int64(orNone(j.MaxMemory)),
	}
}

// orZero gives the library's spelling of a limit for which 0 means 0, and not the default.
func orZero(limit *int, unset int) int {
	if limit == nil {
		return unset
	}
	return cmp.Or(*limit, trawl.Zero)
}

func (c *Checks) minItems() int {
	if c.AllowEmpty {
		return cmp.Or(c.MinItems, trawl.None)
	}
	return c.MinItems
}
