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

// A Model judges blocks in two passes: each by itself, and then in the light of
// what the first pass made of the others.
type Model struct {
	Lexicon       Lexicon
	First, Second boost.Forest
}

// Scores returns each block's log-odds of being content.
func (m *Model) Scores(p *Page) []float32 {
	p.Consult(m.Lexicon)
	var row boost.Row
	scores := make([]float32, p.Len())
	for i := range scores {
		scores[i] = MenuScore
		if !p.IsMenu(i) {
			p.Features(row[:0], i)
			scores[i] = m.First.Score(&row)
		}
	}
	context := p.Context(scores)
	for i := range scores {
		if !context.IsSettled(i) {
			context.Features(p.Features(row[:0], i), i)
			scores[i] += m.Second.Score(&row)
		}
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

// A model's file is a header, the lexicon's entries and the two forests.
type header struct{ Entries, First, Second uint32 }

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
	h := header{uint32(len(entries)), uint32(len(m.First)), uint32(len(m.Second))}
	for _, part := range []any{h, entries, m.First, m.Second} {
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
	*m = Model{First: make(boost.Forest, h.First), Second: make(boost.Forest, h.Second)}
	for _, part := range []any{entries, m.First, m.Second} {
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
