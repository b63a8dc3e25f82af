package selector

import (
	"cmp"
	"strings"
)

// cutThen splits "A >> B" at its first >> that is in no quotes or brackets.
func cutThen(text string, l Language) (first, rest string, found bool) {
	for at := 0; ; at += len(">>") {
		i := strings.Index(text[at:], ">>")
		if i < 0 {
			return text, "", false
		}
		at += i
		if checkBrackets(text[:at], l) == nil {
			return strings.TrimSpace(text[:at]), text[at+len(">>"):], true
		}
	}
}

// throughThen applies the selector after >> to each match of the one before, and
// stops at the first result if only that is wanted. A match that cannot be read is
// an error only if no other gives anything, since a page has many scripts.
func (s *Selector) throughThen(in Node, first bool) (all []Node, err error) {
	matches, err := s.allHere(in)
	if err != nil {
		return nil, err
	}
	seen := map[Node]bool{} // one match may lie in another
	for _, m := range matches {
		if s.then.language != Path {
			m = m.heldMarkup()
		}
		found, failure := s.then.within(m, first)
		err = cmp.Or(err, failure)
		if first && found != nil {
			return found, nil
		}
		for _, n := range found {
			if n.tree == nil || isNew(seen, n) {
				all = append(all, n)
			}
		}
	}
	if all != nil {
		return all, nil
	}
	return nil, err
}

// within returns all the matches in a node, or only the first.
func (s *Selector) within(in Node, first bool) ([]Node, error) {
	if !first {
		return s.All(in)
	}
	n, found, err := s.First(in)
	if !found {
		return nil, err
	}
	return []Node{n}, nil
}

func isNew(seen map[Node]bool, n Node) bool {
	n.cache = nil
	known := seen[n]
	seen[n] = true
	return !known
}
