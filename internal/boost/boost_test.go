package boost_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/trawl/trawl/internal/boost"
)

// 21 trees, since Score takes four at a time and then the rest.
var options = boost.Options{Trees: 21, Rate: 0.3, Penalty: 1, Features: 1, Sample: 1000}

// corners returns points that are labelled yes in two opposite corners of a square.
func corners(seed uint64, n int) []boost.Case {
	random := rand.New(rand.NewPCG(seed, 0))
	cases := make([]boost.Case, n)
	for i := range cases {
		x, y := random.Float32(), random.Float32()
		cases[i] = boost.Case{Features: []float32{x, random.Float32(), y}, Weight: 1}
		if (x > 0.3) == (y > 0.6) {
			cases[i].Label = 1
		}
	}
	return cases
}

func score(forest boost.Forest, features ...float32) float32 {
	var row boost.Row
	copy(row[:], features)
	return forest.Score(&row)
}

func TestAForestLearnsWhatNoOneFeatureTells(t *testing.T) {
	forest := boost.Train(corners(1, 3000), options)
	right := 0
	for _, c := range corners(2, 1000) {
		if (score(forest, c.Features...) > 0) == (c.Label == 1) {
			right++
		}
	}
	assert.Greater(t, right, 960)
}

func TestTrainingIsRepeatable(t *testing.T) {
	assert.Equal(t, boost.Train(corners(1, 2000), options), boost.Train(corners(1, 2000), options))
}

func TestAForestFollowsTheWeights(t *testing.T) {
	forest := boost.Train([]boost.Case{
		{Features: []float32{0}, Label: 1, Weight: 300},
		{Features: []float32{0}, Label: 0, Weight: 100},
	}, options)
	assert.InDelta(t, 0.75, boost.Probability(score(forest, 0)), 0.01)
}
