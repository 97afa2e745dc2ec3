package csv

import "bytes"

// The classes of a byte. Any other byte can be copied into a JSON string as it is.
const (
	isDelimiter = 1 // so that it can be added to a count
	isSpecial   = 2
)

// plainSplitter splits the lines that hold no quote and nothing that JSON escapes, which are most.
// Cells are short and of any length, so it finds their ends without a branch for the processor to mispredict.
type plainSplitter struct {
	classes [256]uint8
	ends    [1 << 12]uint16 // which limits a line's length
}

// newPlainSplitter returns nil for a dialect that it cannot split.
func newPlainSplitter(d dialect) *plainSplitter {
	if len(d.delimiter) > 1 || d.spaced {
		return nil
	}
	s := new(plainSplitter)
	for c := range ' ' {
		s.classes[c] = isSpecial
	}
	s.classes['"'], s.classes['\\'], s.classes[d.delimiter[0]] = isSpecial, isSpecial, isDelimiter
	return s
}

// split is [dialect.split], if the first line of text is plain.
func (s *plainSplitter) split(cells [][]byte, text []byte) (_ [][]byte, rest []byte, plain bool) {
	line, rest, _ := bytes.Cut(text, newline)
	if line = bytes.TrimSuffix(line, []byte{'\r'}); s == nil || len(line) >= len(s.ends) {
		return nil, nil, false
	}
	var count uint
	var seen uint8
	for i, c := range line {
		class := s.classes[c]
		s.ends[count%uint(len(s.ends))] = uint16(i)
		count, seen = count+uint(class&isDelimiter), seen|class
	}
	if seen&isSpecial != 0 {
		return nil, nil, false
	}
	start := 0
	for _, end := range s.ends[:count] {
		cells, start = append(cells, line[start:end]), int(end)+1
	}
	return append(cells, line[start:]), rest, true
}
