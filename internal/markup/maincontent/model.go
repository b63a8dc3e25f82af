package maincontent

import (
	"bytes"
	"cmp"
	_ "embed"
	"encoding/binary"
	"fmt"
	"slices"
	"sync"

	"github.com/trawl/trawl/internal/boost"
)

// A Model judges blocks: its lexicon their words and names, and its forest all their features.
type Model struct {
	Lexicon  Lexicon
	Forest   boost.Forest
	Features int // how many the forest was trained on
}

// Scores returns each block's log-odds of being content, after [Page.ApplyLexicon].
func (p *Page) Scores(forest boost.Forest) []float32 {
	var row boost.Row
	scores := make([]float32, p.Len())
	for i := range scores {
		score, ok := p.ScoreByRule(i)
		if !ok {
			p.Features(row[:0], i)
			score = forest.Score(&row)
		}
		scores[i] = score
	}
	return scores
}

// model.bin is made by ./train, from the labelled pages that docs/content.md credits.
//
//go:embed model.bin
var modelFile []byte

var trained = sync.OnceValue(func() *Model {
	m := new(Model)
	if err := m.UnmarshalBinary(modelFile); err != nil {
		panic(err) // the file is part of the program
	}
	return m
})

// A model's file is a header, the lexicon's entries and the forest.
type header struct{ Entries, Trees, Features uint32 }

type entry struct {
	Token   Token
	Weights Weights
}

// MarshalBinary writes the model.
func (m *Model) MarshalBinary() (data []byte, err error) {
	var entries []entry
	for _, s := range m.Lexicon.weights {
		if s.value != (Weights{}) {
			entries = append(entries, entry{s.token, s.value})
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.Token, b.Token) })
	h := header{uint32(len(entries)), uint32(len(m.Forest)), uint32(m.Features)}
	for _, part := range []any{h, entries, m.Forest} {
		if data, err = binary.Append(data, binary.LittleEndian, part); err != nil {
			return nil, fmt.Errorf("write the model: %w", err)
		}
	}
	return data, nil
}

// UnmarshalBinary reads what MarshalBinary wrote.
func (m *Model) UnmarshalBinary(data []byte) error {
	r := bytes.NewReader(data)
	var h header
	if err := binary.Read(r, binary.LittleEndian, &h); err != nil {
		return fmt.Errorf("read the model: %w", err)
	}
	entries := make([]entry, h.Entries)
	*m = Model{Forest: make(boost.Forest, h.Trees), Features: int(h.Features)}
	for _, part := range []any{entries, m.Forest} {
		if err := binary.Read(r, binary.LittleEndian, part); err != nil {
			return fmt.Errorf("read the model: %w", err)
		}
	}
	weights := make(map[Token]Weights, len(entries))
	for _, e := range entries {
		weights[e.Token] = e.Weights
	}
	m.Lexicon = NewLexicon(weights)
	return nil
}
