//go:build unix

// Measure runs a command, and prints its wall time and the CPU time of all its
// processes in seconds, and its peak resident memory in MB.
//
// It is a program of its own because a child's peak starts from the size of its
// parent, and the benchmark holds whole sites in memory.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"
)

const patience = 15 * time.Minute

func main() {
	if err := adoptOrphans(); err != nil {
		log.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	cmd := exec.CommandContext(ctx, os.Args[1], os.Args[2:]...)
	cmd.Stdout, cmd.Stderr = os.Stderr, os.Stderr
	start := time.Now()
	err := cmd.Run()
	wall, state := time.Since(start), cmd.ProcessState
	cancel()
	if state == nil {
		log.Fatal(err)
	}
	peak := float64(state.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	fmt.Println(wall.Seconds(), descendantsCPU().Seconds(), peak/1e6)
	os.Exit(state.ExitCode())
}

// descendantsCPU waits for the processes that are left, and returns the CPU time of all.
func descendantsCPU() time.Duration {
	for {
		if _, err := syscall.Wait4(-1, nil, 0, nil); errors.Is(err, syscall.ECHILD) {
			break
		}
	}
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_CHILDREN, &usage); err != nil {
		log.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
