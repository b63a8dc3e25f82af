package job

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"

	"github.com/trawl/trawl/components/store/jetstream"
)

// SharedStore returns the job's store in the cluster, or nil if it names none.
func (s *Sharing) SharedStore() (*jetstream.Store, error) {
	switch {
	case s.Cluster == "" && s.Name == "":
		return nil, nil
	case s.Cluster == "" || s.Name == "":
		return nil, errors.New("--cluster and --job go together")
	}
	opts := &jetstream.Options{Credentials: string(s.ClusterCreds), Replicas: s.Replicas}
	if s.ClusterCA != "" || s.ClusterCert != "" {
		opts.TLS = &tls.Config{}
	}
	if s.ClusterCA != "" {
		pem, err := os.ReadFile(string(s.ClusterCA))
		if err != nil {
			return nil, fmt.Errorf("--cluster-ca: %w", err)
		}
		if opts.TLS.RootCAs = x509.NewCertPool(); !opts.TLS.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("--cluster-ca: %s holds no PEM certificate", s.ClusterCA)
		}
	}
	if s.ClusterCert != "" {
		cert, err := tls.LoadX509KeyPair(string(s.ClusterCert), string(s.ClusterCert))
		if err != nil {
			return nil, fmt.Errorf("--cluster-cert: %w", err)
		}
		opts.TLS.Certificates = []tls.Certificate{cert}
	}
	store := jetstream.New(s.Cluster, s.Name, opts)
	return store, store.Check()
}
