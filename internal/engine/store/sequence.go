package store

import "iter"

// Sequence returns an iterator over the values that walk yields, followed by
// the error that it returns, if any. walk must end once yield returns false.
func Sequence[E any](walk func(yield func(E) bool) error) iter.Seq2[E, error] {
	return func(yield func(E, error) bool) {
		more := true
		err := walk(func(e E) bool {
			more = more && yield(e, nil)
			return more
		})
		if more && err != nil {
			var zero E
			yield(zero, err)
		}
	}
}

// Nothing is the iterator that yields nothing.
func Nothing[E any](func(E, error) bool) {}
