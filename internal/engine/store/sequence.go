package store

import "iter"

// Sequence makes an iterator of a walk, whose error, if any, comes last. The
// walk must end once yield has returned false.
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
