// Package boost has gradient-boosted decision trees for yes-or-no questions:
// a [Forest] to ask, and [Train] to make one.
package boost

// Depth is how many questions each tree asks.
const Depth = 6

const leaves = 1 << Depth

// A Row holds the features of one case. Its size lets any byte index it.
type Row [256]float32

// A Tree is a complete binary tree, stored as a heap: the root is at 1, and the
// children of i are at 2i and, for a feature above the threshold, 2i+1.
// It has a fixed size, so that encoding/binary can write it.
type Tree struct {
	Feature   [leaves]uint8
	Threshold [leaves]float32
	Leaf      [leaves]float32
}

// A Forest is trees whose answers add up.
type Forest []Tree

// Score returns the log-odds of a yes.
func (f Forest) Score(row *Row) (sum float32) {
	// Each step waits for the one before, so four trees are walked side by side.
	for ; len(f) >= 4; f = f[4:] {
		t := (*[4]Tree)(f)
		var a, b, c, d uint = 1, 1, 1, 1
		for range Depth {
			a = t[0].step(a, row)
			b = t[1].step(b, row)
			c = t[2].step(c, row)
			d = t[3].step(d, row)
		}
		sum += t[0].Leaf[a%leaves] + t[1].Leaf[b%leaves] + t[2].Leaf[c%leaves] + t[3].Leaf[d%leaves]
	}
	for i := range f {
		at := uint(1)
		for range Depth {
			at = f[i].step(at, row)
		}
		sum += f[i].Leaf[at%leaves]
	}
	return sum
}

func (t *Tree) step(at uint, row *Row) uint {
	var above uint
	if row[t.Feature[at%leaves]] > t.Threshold[at%leaves] {
		above = 1
	}
	return 2*at + above
}
