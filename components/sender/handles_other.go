//go:build !unix

package sender

// fileLimit returns how many files the process may have open.
func fileLimit() int64 { return 1 << 30 }
