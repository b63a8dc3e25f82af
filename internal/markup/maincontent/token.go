package maincontent

import (
	"iter"
	"math/bits"
)

// A Token is the hash of a word, in any case and with any digits. Its lowest
// bit says whether the word is long.
type Token uint32

// isLong reports whether the word is long enough to be likely to tell a text's subject.
func (t Token) isLong() bool { return t&1 != 0 }

func (t Token) withLength(bytes int) Token {
	const long = 5
	if bytes >= long {
		return t | 1
	}
	return t &^ 1
}

const (
	hashBasis = 2166136261 // of FNV-1a
	hashPrime = 16777619
)

// folded has each byte as a token takes it, or 0 if it is no part of a word.
var folded = func() (all [256]byte) {
	for c := range all {
		switch c := byte(c); {
		case '0' <= c && c <= '9':
			all[c] = '0'
		case isASCIILetter(c), c >= 0x80:
			all[c] = c | 0x20
		}
	}
	return all
}()

func tokenOf(word string) Token {
	hash := Token(hashBasis)
	for i := range len(word) {
		hash = (hash ^ Token(folded[word[i]])) * hashPrime
	}
	return hash.withLength(len(word))
}

// appendWords appends the tokens of a text's runs of letters and digits, until tokens has this length.
func appendWords(tokens []Token, text string, length int) []Token {
	for i := 0; i < len(text) && len(tokens) < length; i++ {
		start, hash := i, Token(hashBasis)
		for ; i < len(text) && folded[text[i]] != 0; i++ {
			hash = (hash ^ Token(folded[text[i]])) * hashPrime
		}
		if i > start {
			tokens = append(tokens, hash.withLength(i-start))
		}
	}
	return tokens
}

// nameWords yields the words of names like "post-meta" and "postMeta".
func nameWords(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start := 0
		for i := 0; i <= len(name); i++ {
			letter := i < len(name) && isASCIILetter(name[i])
			if letter && (i == start || name[i] >= 'a' || name[i-1] < 'a') {
				continue
			}
			if i > start+1 && !yield(name[start:i]) {
				return
			}
			start = i
			if !letter {
				start++
			}
		}
	}
}

func isASCIILetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

// A table is a fixed map from tokens. Since they are hashes already, it is
// three times as fast as Go's, and a page looks up thousands.
type table[V any] []slot[V]

type slot[V any] struct {
	token Token // 0 if the slot is free
	value V
}

func newTable[V any](from map[Token]V) table[V] {
	t := make(table[V], 1<<bits.Len(uint(2*len(from))))
	for token, value := range from {
		*t.find(token) = slot[V]{token, value}
	}
	return t
}

// find returns the token's slot, or else a free one.
func (t table[V]) find(token Token) *slot[V] {
	for i := int(token >> 8); ; i++ {
		if s := &t[i&(len(t)-1)]; s.token == token || s.token == 0 {
			return s
		}
	}
}

// A wordSet is a small set of tokens, which now and then claims one that it lacks.
type wordSet [16]uint64

func (s *wordSet) add(tokens []Token) {
	for _, t := range tokens {
		s[t>>28] |= 1 << (t >> 22 % 64)
	}
}

func (s *wordSet) has(t Token) bool { return s[t>>28]&(1<<(t>>22%64)) != 0 }

func (s *wordSet) count(tokens []Token) (n int32) {
	for _, t := range tokens {
		if s.has(t) {
			n++
		}
	}
	return n
}
