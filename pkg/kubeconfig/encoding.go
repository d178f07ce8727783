package kubeconfig

import (
	"bytes"
	"slices"

	"golang.org/x/text/encoding/unicode"
)

// decode returns a file's text as UTF-8 without a byte order mark, and the
// function that turns such text back into the file's encoding.
func decode(data []byte) (text []byte, encode func([]byte) []byte) {
	const bom = "\ufeff"
	if text, ok := bytes.CutPrefix(data, []byte(bom)); ok {
		return text, func(text []byte) []byte { return slices.Concat([]byte(bom), text) }
	}
	for mark, order := range map[string]unicode.Endianness{"\xff\xfe": unicode.LittleEndian, "\xfe\xff": unicode.BigEndian} {
		if !bytes.HasPrefix(data, []byte(mark)) {
			continue
		}
		// Neither direction fails: bad input becomes U+FFFD.
		utf16 := unicode.UTF16(order, unicode.UseBOM)
		text, _ := utf16.NewDecoder().Bytes(data)
		return text, func(text []byte) []byte {
			data, _ := utf16.NewEncoder().Bytes(text)
			return data
		}
	}
	return data, func(text []byte) []byte { return text }
}

// withNewlinesOf gives fresh text the line ending of like's first line.
func withNewlinesOf(like, fresh []byte) []byte {
	if first, _, _ := bytes.Cut(like, []byte("\n")); bytes.HasSuffix(first, []byte("\r")) {
		return bytes.ReplaceAll(fresh, []byte("\n"), []byte("\r\n"))
	}
	return fresh
}
