//go:build !unix

package browser

import "os/exec"

func isolate(*exec.Cmd) {}

// A watchdog does nothing here. If this process is killed, the browser exits
// when its pipe closes, and its folder stays.
type watchdog struct{}

func newWatchdog(string) watchdog { return watchdog{} }

func (watchdog) watch(int) {}

func (watchdog) stop() {}
