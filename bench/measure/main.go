//go:build unix

// Measure runs a command, and prints its wall time and CPU time in seconds and
// its peak resident memory in MB.
//
// It is a program of its own because a child's peak starts from the size of its
// parent, and the benchmark holds whole sites in memory.
package main

import (
	"context"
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
	fmt.Println(wall.Seconds(), (state.UserTime() + state.SystemTime()).Seconds(), peak/1e6)
	os.Exit(state.ExitCode())
}
