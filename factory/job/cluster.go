package job

import "errors"

// CheckCluster reports a job that names a cluster.
func (s *Sharing) CheckCluster() error {
	if s.Cluster != "" || s.Name != "" {
		return errors.New("this build cannot share a job among machines")
	}
	return nil
}
