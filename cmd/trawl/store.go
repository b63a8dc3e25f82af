package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/trawl/trawl/components/store/ledger"
	"github.com/trawl/trawl/components/store/postgres"
	"github.com/trawl/trawl/components/store/sqlite"
	"github.com/trawl/trawl/factory/job"
)

// A storedJob is what a store knows of its latest run, be it a file or a cluster.
type storedJob struct {
	Name     string
	Run      ledger.Run
	Last     *ledger.Run
	Workers  int
	Findings ledger.Findings

	ledger storeLedger
	isFile bool
}

// A storeLedger is the ledger of a file or of a cluster.
type storeLedger interface {
	Sites(context.Context) iter.Seq2[ledger.Site, error]
	Failures(context.Context) iter.Seq2[ledger.Failure, error]
	BrokenLinks(context.Context) iter.Seq2[ledger.BrokenLink, error]
	Items(context.Context) iter.Seq2[ledger.Item, error]
	Findings(context.Context) (ledger.Findings, error)
	UnknownItems(context.Context) iter.Seq2[ledger.UnknownItem, error]
	Throughput(ctx context.Context, n int) ([]ledger.Period, error)
	Trace(ctx context.Context, url string) ([]ledger.Step, error)
	Close() error
}

// State says in words how far the run has come.
func (stored *storedJob) State() string {
	took := stored.Run.Ended.Sub(stored.Run.Began).Round(10 * time.Millisecond).String()
	switch {
	case stored.Workers > 0:
		return "running on " + count(stored.Workers, "worker")
	case stored.Run.State == ledger.Unfinished:
		return "unfinished"
	case stored.Run.State == ledger.Rejected:
		return "finished in " + took + ", but not good: it replaced no output"
	}
	return "finished in " + took
}

// Outcomes counts the requests by how they ended, and why.
func (stored *storedJob) Outcomes() []ledger.Reason {
	var all []ledger.Reason
	for _, o := range []ledger.Reason{{Outcome: "done", Count: stored.Run.Done}, {Outcome: "queued", Count: stored.Run.Queued}, {Outcome: "broken link", Count: stored.Run.Broken}} {
		if o.Count > 0 {
			all = append(all, o)
		}
	}
	return append(all, stored.Run.Reasons...)
}

// A fill is a field's fill rate beside that of the last good run, if it had the field.
type fill struct {
	ledger.FieldFill
	Last *ledger.FieldFill
}

func (stored *storedJob) Fills() (fills []fill) {
	last := map[[2]string]*ledger.FieldFill{}
	for _, f := range cmp.Or(stored.Last, &ledger.Run{}).Fields {
		last[[2]string{f.Route, f.Name}] = &f
	}
	for _, f := range stored.Run.Fields {
		fills = append(fills, fill{f, last[[2]string{f.Route, f.Name}]})
	}
	return fills
}

// namesCluster picks the settings that reach a job in a cluster.
func namesCluster(s job.Setting) bool { return s.Key == "cluster" || s.Key == "job" }

// openStoredJob opens the store that the one argument, or else the job's settings, name.
func openStoredJob(ctx context.Context, args []string, j *job.Job) (*storedJob, error) {
	shared, err := j.SharedStore()
	var stored *storedJob
	switch {
	case err != nil:
		return nil, wrongUsage(err)
	case shared != nil && len(args) > 0:
		return nil, wrongUsage(errors.New("name a store or a cluster, not both"))
	case shared != nil:
		stored, err = openCluster(ctx, shared, j.Name)
	case len(args) == 0:
		return nil, wrongUsage(errors.New("name a store, such as items.csv.trawl"))
	default:
		stored, err = openFile(args[0])
	}
	if err != nil {
		return nil, err
	}
	if stored.Findings, err = stored.ledger.Findings(ctx); err != nil {
		return nil, errors.Join(err, stored.ledger.Close())
	}
	return stored, nil
}

func openCluster(ctx context.Context, shared *postgres.Store, name string) (*storedJob, error) {
	l, err := shared.OpenLedger(ctx)
	if err != nil {
		return nil, err
	}
	return &storedJob{Name: name, Run: l.Summary().Run, Last: l.Summary().Last, Workers: l.Summary().Workers, ledger: l}, nil
}

func openFile(path string) (*storedJob, error) {
	if _, err := os.Stat(path + ".trawl"); err == nil { // it is the output that was named
		path += ".trawl"
	}
	l, err := sqlite.OpenLedger(path)
	if err != nil {
		return nil, err
	}
	return &storedJob{Name: path, Run: l.Summary().Run, Last: l.Summary().Last, ledger: l, isFile: true}, nil
}

// refuseSelf reports a target that is the store itself.
func (stored *storedJob) refuseSelf(targets ...job.Path) error {
	for _, target := range targets {
		if stored.isFile && sameFile(string(target), stored.Name) {
			return wrongUsage(fmt.Errorf("%s is the store itself; write to another file", target))
		}
	}
	return nil
}

// first returns up to n elements of a sequence, and leaves any error in failed.
func first[E any](n int, seq iter.Seq2[E, error], failed *error) (list []E) {
	for e, err := range seq {
		*failed = errors.Join(*failed, err)
		if err != nil || len(list) == n {
			break
		}
		list = append(list, e)
	}
	return list
}

func deleteCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "delete --cluster URL --job NAME",
		Short:   "Remove a job and its items from a cluster",
		Args:    cobra.NoArgs,
		Example: "  trawl delete --cluster postgres://db.example/crawls --job news",
	}
	flags := addJobFlags(cmd, namesCluster)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		j, err := flags.newJob()
		if err != nil {
			return err
		}
		shared, err := j.SharedStore()
		if shared == nil {
			return wrongUsage(cmp.Or(err, errors.New("give --cluster and --job; a store on one machine is a file, to be removed as any other")))
		}
		return shared.Delete(cmd.Context())
	}
	return cmd
}
