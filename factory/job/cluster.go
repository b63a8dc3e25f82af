package job

import (
	"errors"
	"slices"

	"github.com/trawl/trawl/components/store/postgres"
)

// SharedStore returns the job's store in the cluster, or nil if it names none.
func (s *Sharing) SharedStore() (*postgres.Store, error) {
	switch {
	case s.Cluster == "" && s.Name == "":
		return nil, nil
	case s.Cluster == "" || s.Name == "":
		return nil, errors.New("Job.Cluster and Job.Name go together")
	}
	store := postgres.New(s.Cluster, s.Name, nil)
	if err := store.Check(); err != nil {
		return nil, err
	}
	return store, nil
}

// Retired says what has replaced a key or flag that earlier versions had. For
// any other it returns nil.
func Retired(key string) error {
	if slices.Contains([]string{"cluster-creds", "cluster-ca", "cluster-cert", "replicas"}, key) {
		return errors.New("it was for NATS, and a cluster now runs on PostgreSQL, whose URL takes the password and the TLS files; " +
			"move the jobs that a NATS server holds with trawl-from-nats, as docs/cluster.md shows")
	}
	return nil
}
