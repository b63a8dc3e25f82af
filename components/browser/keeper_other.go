//go:build !unix

package browser

import "os/exec"

func isolate(*exec.Cmd) {}

// A keeper does nothing here. If this process is killed, the browser exits
// when its pipe closes, and its folder stays.
type keeper struct{}

func newKeeper(string) keeper { return keeper{} }

func (keeper) watch(int) {}

func (keeper) dismiss() {}
