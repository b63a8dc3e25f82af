//go:build unix

package browser

import (
	"fmt"
	"io"
	"os/exec"
	"syscall"
)

// isolate gives the browser a process group, so that all of it ends at once,
// and so that Ctrl-C leaves it to finish the pages under way.
func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}

// A watchdog is a shell that outlives this process if it is killed, and then
// ends the browser and removes its folder. Where there is no shell it does
// nothing, and the browser still exits when its pipe closes.
type watchdog struct {
	shell *exec.Cmd
	pipe  io.Writer
}

func newWatchdog(dir string) watchdog {
	const script = `read group && { read end; kill -s KILL -- "-$group"; }; sleep 1; rm -rf -- "$1"`
	shell := exec.Command("/bin/sh", "-c", script, "trawl-watchdog", dir)
	shell.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	pipe, err := shell.StdinPipe()
	if err != nil || shell.Start() != nil {
		return watchdog{pipe: io.Discard}
	}
	return watchdog{shell, pipe}
}

func (k watchdog) watch(group int) { fmt.Fprintln(k.pipe, group) }

func (k watchdog) stop() {
	if k.shell != nil {
		_ = k.shell.Process.Kill()
		_ = k.shell.Wait()
	}
}
