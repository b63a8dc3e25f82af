package boost

import (
	"math"
	"math/rand/v2"
	"slices"
)

// A Case is one example to learn from.
type Case struct {
	Features []float32 // as many in each case
	Label    float32   // from 0 for no to 1 for yes
	Weight   float32
}

// Options say how a forest is grown. None has a default.
type Options struct {
	Trees    int
	Rate     float64 // how much of each tree's answer counts
	Penalty  float64 // a weight added to each leaf, which pulls thin ones to zero
	Features float64 // the share of the features that a tree may use
	Sample   int     // about how many cases a tree sees
}

// Probability turns log-odds into a probability.
func Probability(logOdds float32) float32 { return float32(1 / (1 + math.Exp(float64(-logOdds)))) }

// bins is how many ranges a feature's values are sorted into.
const bins = 64

// Train grows a forest that minimises the cases' logistic loss. The same cases
// and options give the same forest.
func Train(cases []Case, opts Options) Forest {
	t := trainer{opts: opts, random: rand.New(rand.NewPCG(1, 2))}
	t.bin(cases)
	scores := make([]float32, len(cases))
	forest := make(Forest, opts.Trees)
	for i := range forest {
		t.tree = &forest[i]
		t.pickFeatures()
		sample := t.sample(cases, scores)
		t.grow(1, sample, t.histogram(sample))
		t.addTo(scores)
	}
	return forest
}

type trainer struct {
	opts   Options
	random *rand.Rand
	edges  [][]float32 // by feature: the highest value of each bin but the last
	binned [][]uint8   // by feature and case

	tree     *Tree
	splitBin [leaves]uint8 // the tree's thresholds, as bins
	features []int         // those that the tree may use
}

// A slope is the first and second derivative of the loss.
type slope struct{ gradient, hessian float32 }

func (s slope) plus(o slope) slope  { return slope{s.gradient + o.gradient, s.hessian + o.hessian} }
func (s slope) minus(o slope) slope { return slope{s.gradient - o.gradient, s.hessian - o.hessian} }

type sampled struct {
	index int32
	slope slope
}

// bin sorts each feature's values into ranges of about equal weight.
func (t *trainer) bin(cases []Case) {
	const draws = 4096
	var total, passed float64
	for _, c := range cases {
		total += float64(c.Weight)
	}
	var drawn []Case
	for _, c := range cases {
		passed += float64(c.Weight)
		for float64(len(drawn)) < draws*passed/total {
			drawn = append(drawn, c)
		}
	}
	for f := range cases[0].Features {
		values := make([]float32, len(drawn))
		for i, c := range drawn {
			values[i] = c.Features[f]
		}
		slices.Sort(values)
		var edges []float32
		for i := range bins - 1 {
			edges = append(edges, values[i*len(values)/(bins-1)])
		}
		t.edges = append(t.edges, slices.Compact(edges))
		t.binned = append(t.binned, make([]uint8, len(cases)))
	}
	for i, c := range cases {
		for f, value := range c.Features {
			bin, _ := slices.BinarySearch(t.edges[f], value)
			t.binned[f][i] = uint8(bin)
		}
	}
}

func (t *trainer) pickFeatures() {
	all := t.random.Perm(len(t.edges))
	t.features = all[:int(math.Ceil(t.opts.Features*float64(len(all))))]
}

// sample draws cases by how much they have left to teach, and weighs each for
// those that it stands for.
func (t *trainer) sample(cases []Case, scores []float32) []sampled {
	all := make([]sampled, len(cases))
	size := func(s slope) float32 { return max(s.gradient, -s.gradient) + s.hessian }
	var total float32
	for i := range cases {
		c, p := &cases[i], Probability(scores[i])
		all[i] = sampled{int32(i), slope{c.Weight * (p - c.Label), c.Weight * p * (1 - p)}}
		total += size(all[i].slope)
	}
	drawn := all[:0]
	for _, s := range all {
		chance := min(1, size(s.slope)*float32(t.opts.Sample)/total)
		if t.random.Float32() < chance {
			drawn = append(drawn, sampled{s.index, slope{s.slope.gradient / chance, s.slope.hessian / chance}})
		}
	}
	return drawn
}

// A histogram sums slopes by the tree's features and their bins.
type histogram [][bins]slope

func (t *trainer) histogram(sample []sampled) histogram {
	h := make(histogram, len(t.features))
	for i, f := range t.features {
		sums, column := &h[i], t.binned[f]
		for _, s := range sample {
			bin := column[s.index] % bins
			sums[bin] = sums[bin].plus(s.slope)
		}
	}
	return h
}

// grow fills the tree from one node down. It uses up sample and h.
func (t *trainer) grow(at int, sample []sampled, h histogram) {
	var total slope
	for _, s := range sample {
		total = total.plus(s.slope)
	}
	if at >= leaves {
		t.tree.Leaf[at-leaves] = -float32(t.opts.Rate) * total.gradient / (total.hessian + float32(t.opts.Penalty))
		return
	}
	feature, bin := t.bestSplit(h, total)
	t.tree.Feature[at], t.splitBin[at] = uint8(feature), uint8(bin)
	t.tree.Threshold[at] = math.MaxFloat32
	if bin < len(t.edges[feature]) {
		t.tree.Threshold[at] = t.edges[feature][bin]
	}
	below := 0
	for i, s := range sample {
		if int(t.binned[feature][s.index]) <= bin {
			sample[i], sample[below] = sample[below], s
			below++
		}
	}
	left, right := sample[:below], sample[below:]
	var leftSums, rightSums histogram
	switch {
	case 2*at >= leaves:
	case len(left) < len(right):
		leftSums = t.histogram(left)
		rightSums = h.subtract(leftSums)
	default:
		rightSums = t.histogram(right)
		leftSums = h.subtract(rightSums)
	}
	t.grow(2*at, left, leftSums)
	t.grow(2*at+1, right, rightSums)
}

func (h histogram) subtract(part histogram) histogram {
	for i := range h {
		for bin := range bins {
			h[i][bin] = h[i][bin].minus(part[i][bin])
		}
	}
	return h
}

// bestSplit returns the split that lowers the loss most, or else one that sends
// every case the same way.
func (t *trainer) bestSplit(h histogram, total slope) (feature, bin int) {
	penalty := float32(t.opts.Penalty)
	gain := func(s slope) float32 { return s.gradient * s.gradient / (s.hessian + penalty) }
	best := gain(total)
	bin = bins
	for i, f := range t.features {
		var left slope
		for b := range t.edges[f] {
			left = left.plus(h[i][b])
			if g := gain(left) + gain(total.minus(left)); g > best {
				best, feature, bin = g, f, b
			}
		}
	}
	return feature, bin
}

// addTo adds the tree's answers to the scores of all cases.
func (t *trainer) addTo(scores []float32) {
	var columns [leaves][]uint8
	for at, f := range t.tree.Feature {
		columns[at] = t.binned[f]
	}
	nodes := slices.Repeat([]uint8{1}, len(scores))
	for range Depth {
		for i, at := range nodes {
			var above uint8
			if columns[at%leaves][i] > t.splitBin[at%leaves] {
				above = 1
			}
			nodes[i] = 2*at + above
		}
	}
	for i, at := range nodes {
		scores[i] += t.tree.Leaf[at%leaves]
	}
}
