//go:build unix && !linux

package main

// adoptOrphans does nothing here, so the CPU time of descendants that outlive
// their parents is not counted.
func adoptOrphans() error { return nil }
