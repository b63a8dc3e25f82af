package fault

import (
	"errors"
	"fmt"
	"runtime/debug"
)

// A Panic is a component's panic, as an error.
type Panic struct {
	Value any
	Stack string
}

func (p *Panic) Error() string { return fmt.Sprint("panic: ", p.Value) }

// ErrExited is for a component that ended its goroutine, as a test's Fatal does.
var ErrExited = errors.New("a component called runtime.Goexit")

// Guard calls f, and turns a panic in it into a [*Panic].
func Guard(f func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = &Panic{value, string(debug.Stack())}
		}
	}()
	return f()
}
