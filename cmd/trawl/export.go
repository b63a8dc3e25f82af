package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/components/store/ledger"
	"github.com/trawl/trawl/factory/job"
)

func exportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export [STORE]",
		Short: "Write a job's items in any format, without crawling",
		Args:  cobra.MaximumNArgs(1),
		Example: `  trawl export books.csv.trawl -o books.xlsx
  trawl export --cluster postgres://db.example/crawls --job news -o news.parquet`,
	}
	flags := addJobFlags(cmd, func(s job.Setting) bool {
		return namesCluster(s) || s.Group == "Where to put it" && !slices.Contains([]string{"ordered", "download"}, s.Key)
	})
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		j, err := flags.newJob()
		if err != nil {
			return err
		}
		if len(j.Key) > 0 && !slices.ContainsFunc(j.Output, job.Path.IsDatabase) {
			return wrongUsage(errors.New("--key needs a database here, whose rows it updates; an export drops no item"))
		}
		if err := refuseTerminals(j.Output...); err != nil {
			return err
		}
		persister := j.Persister(cmd.OutOrStdout())
		if err := components.LayersOf(persister).Check(); err != nil {
			return wrongUsage(err)
		}
		tell := func(note string) { fmt.Fprintln(cmd.ErrOrStderr(), "Note:", printable(withFlags(note))) }
		ctx := crawl.OnWarning(cmd.Context(), tell)
		stored, err := openStoredJob(ctx, args, j)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, stored.ledger.Close()) }()
		if err := stored.refuseSelf(j.Output...); err != nil {
			return err
		}
		if stored.Run.State != ledger.Good {
			tell(fmt.Sprintf("these are the items of a run that is %s", stored.Run.State))
		}
		n, err := export(ctx, stored, persister)
		if err == nil {
			fmt.Fprintln(cmd.ErrOrStderr(), "Exported", count(n, "item"))
		}
		return err
	}
	return cmd
}

func export(ctx context.Context, stored *storedJob, persister components.Persister[components.Record]) (n int, err error) {
	outputs := components.LayersOf(persister)
	if err := outputs.Open(ctx); err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, outputs.Close()) }()

	var items []components.Record
	var origins []crawl.Origin
	flush := func() error {
		defer func() { items, origins = nil, nil }()
		return persister.Persist(crawl.WithOrigins(ctx, origins), items)
	}
	for item, err := range stored.ledger.Items(ctx) {
		if err == nil && len(items) == 1000 {
			err = flush()
		}
		if err != nil {
			return n, err
		}
		items = append(items, item.Record)
		origins = append(origins, crawl.Origin{URL: item.URL, Site: item.Site, Item: item.Record})
		n++
	}
	if n == 0 {
		return 0, fmt.Errorf("%s holds no items", stored.Name)
	}
	if err := flush(); err != nil {
		return n, err
	}
	return n, outputs.Commit(ctx)
}
