package dom

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestPhrasesAreFoundAsWholeWords(t *testing.T) {
	phrases := NewPhrases("was, list price, 定価")
	for text, want := range map[string]bool{
		"was 5": true, "wasp": false, "wasp was 5": true, "the list price": true, "list prices": false, "定価500円": true,
	} {
		assert.Equal(t, want, phrases.In(text), text)
	}
}
