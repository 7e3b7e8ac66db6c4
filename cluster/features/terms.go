package features

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// SplitWords splits text into runs of letters or digits, in lower case and with no accents, hyphens or apostrophes.
func SplitWords(text string) []string {
	return strings.Fields(string(appendNormalizedWords(nil, text)))
}

// appendNormalizedWords appends the words of a text, each followed by one space.
func appendNormalizedWords(runes []rune, text string) []rune {
	inWord := false
	for _, r := range norm.NFKD.String(text) {
		switch {
		case isAccent(r), r == '-', r == '\'', r == '’':
		case unicode.IsLetter(r) || unicode.IsDigit(r) || r >= utf8.RuneSelf && unicode.In(r, unicode.M, unicode.So):
			runes, inWord = append(runes, unicode.ToLower(r)), true
		case inWord:
			runes, inWord = append(runes, ' '), false
		}
	}
	if inWord {
		runes = append(runes, ' ')
	}
	return runes
}

func isAccent(r rune) bool { return r >= 0x300 && r <= 0x36f }

// isIdeograph is true in scripts where a character or two make a word, and no space ends it.
func isIdeograph(r rune) bool {
	return r >= 0x2e80 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana)
}

// A term is a weighted token, identified by its hash.
type term struct {
	hash   uint32
	weight float32
}

const (
	// valueWeight makes a number or a link count about as much as a word with its n-grams.
	valueWeight = 2
	// numberBinCount is the number of rank bins of a number column in a table that also has text.
	numberBinCount = 8
	// maxTextBytes is the number of bytes of a cell that are read.
	maxTextBytes = 4096
)

// Seeds separate the hashes of different kinds of term.
const (
	wordSeed uint64 = iota + 1
	gramSeed
	cellSeed
	binSeed
)

func mixHash(hash, value uint64) uint64 { return (hash<<5 ^ hash>>59 ^ value) * 0x9e3779b97f4a7c15 }

// tokenizer lists an item's terms. It reuses its memory from item to item.
type tokenizer struct {
	runes []rune
	terms []term
}

func (s *tokenizer) addTerm(hash uint64, weight float64) {
	s.terms = append(s.terms, term{uint32(hash >> 32), float32(weight)})
}

// tokenizeCell returns the terms of one cell, with repeats. Text has the same terms in any column, since records
// often hold the same value in different columns.
func (s *tokenizer) tokenizeCell(columns []column, c, item int) []term {
	s.terms = s.terms[:0]
	col := &columns[c]
	cell := strings.TrimSpace(col.cells[item])
	switch {
	case cell == "":
	case col.kind == textColumn:
		s.addText(cell[:min(len(cell), maxTextBytes)])
	case col.kind == linkColumn:
		hash := mixHash(cellSeed, uint64(c))
		for _, r := range cell {
			hash = mixHash(hash, uint64(r))
		}
		s.addTerm(hash, valueWeight)
	case !math.IsNaN(col.numbers[item]):
		s.addNumber(col, uint64(c), col.numbers[item])
	}
	return s.terms
}

// addText adds each word, and its character 3- and 4-grams with the spaces at its ends.
func (s *tokenizer) addText(cell string) {
	s.runes = appendNormalizedWords(append(s.runes[:0], ' '), cell)
	word := mixHash(0, wordSeed)
	for i, r := range s.runes {
		if r != ' ' {
			word = mixHash(word, uint64(r))
		} else if i > 0 {
			s.addTerm(word, 1)
			word = mixHash(0, wordSeed)
		}
		gram := mixHash(0, gramSeed)
		for length, next := range s.runes[i:min(i+4, len(s.runes))] {
			gram = mixHash(gram, uint64(next))
			if length >= 2 || isIdeograph(r) {
				s.addTerm(gram, 1)
			}
			if length > 0 && next == ' ' {
				break
			}
		}
	}
}

// addNumber interpolates v between the two nearest rank bins of its column, so that close numbers are similar.
// The exact value is a term too, since it may be a code, such as a postcode.
func (s *tokenizer) addNumber(col *column, c uint64, v float64) {
	rank, _ := slices.BinarySearch(col.distinct, v)
	bin, fraction := math.Modf(float64(rank*numberBinCount) / float64(len(col.distinct)-1))
	sin, cos := math.Sincos(fraction * math.Pi / 2)
	s.addTerm(mixHash(mixHash(mixHash(0, binSeed), c), uint64(bin)), valueWeight*cos)
	if sin > 0 {
		s.addTerm(mixHash(mixHash(mixHash(0, binSeed), c), uint64(bin)+1), valueWeight*sin)
	}
	s.addTerm(mixHash(mixHash(mixHash(0, cellSeed), c), uint64(rank)), 1)
}
