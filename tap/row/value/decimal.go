package value

import (
	"bytes"
	"strconv"
)

// maxExponent keeps a few bytes, such as 1e999999999, from standing for a huge number.
const maxExponent = 100

// AppendDecimal appends text as a JSON number with the same digits and no exponent.
func AppendDecimal(dst, text []byte) ([]byte, bool) {
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		if text[0] == '-' {
			dst = append(dst, '-')
		}
		text = text[1:]
	}
	whole, rest := CutDigits(text)
	var fraction []byte
	if len(rest) > 0 && rest[0] == '.' {
		fraction, rest = CutDigits(rest[1:])
	}
	if len(whole)+len(fraction) == 0 {
		return dst, false
	}
	if len(rest) > 0 {
		exponent, err := strconv.Atoi(string(rest[1:]))
		if err != nil || rest[0] != 'e' && rest[0] != 'E' || exponent < -maxExponent || exponent > maxExponent {
			return dst, false
		}
		whole, fraction = movePoint(whole, fraction, exponent)
	}
	for len(whole) > 0 && whole[0] == '0' {
		whole = whole[1:]
	}
	if len(whole) == 0 {
		dst = append(dst, '0')
	}
	dst = append(dst, whole...)
	if len(fraction) > 0 {
		dst = append(append(dst, '.'), fraction...)
	}
	return dst, true
}

func movePoint(whole, fraction []byte, right int) (newWhole, newFraction []byte) {
	point := len(whole) + right
	digits := bytes.Repeat([]byte{'0'}, max(0, -point))
	digits = append(append(digits, whole...), fraction...)
	digits = append(digits, bytes.Repeat([]byte{'0'}, max(0, right-len(fraction)))...)
	return digits[:max(0, point)], digits[max(0, point):]
}

// CutDigits splits text after the digits that it starts with.
func CutDigits(text []byte) (digits, rest []byte) {
	n := 0
	for n < len(text) && text[n]-'0' <= 9 {
		n++
	}
	return text[:n], text[n:]
}
