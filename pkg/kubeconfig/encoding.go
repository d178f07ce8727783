package kubeconfig

import (
	"bytes"
	"slices"

	"golang.org/x/text/encoding/unicode"
)

// content is a file's bytes in pieces, so that changing one line of a large
// file does not copy the rest.
type content [][]byte

func (c content) bytes() []byte { return slices.Concat(c...) }

// decode returns a file's text as UTF-8 without a byte order mark, and the
// function that turns such text back into the file's encoding.
func decode(data []byte) (text []byte, encode func(pieces ...[]byte) content) {
	const bom = "\ufeff"
	if text, ok := bytes.CutPrefix(data, []byte(bom)); ok {
		return text, func(pieces ...[]byte) content { return append(content{[]byte(bom)}, pieces...) }
	}
	for mark, order := range map[string]unicode.Endianness{"\xff\xfe": unicode.LittleEndian, "\xfe\xff": unicode.BigEndian} {
		if !bytes.HasPrefix(data, []byte(mark)) {
			continue
		}
		// Neither direction fails: bad input becomes U+FFFD.
		utf16 := unicode.UTF16(order, unicode.UseBOM)
		text, _ := utf16.NewDecoder().Bytes(data)
		return text, func(pieces ...[]byte) content {
			data, _ := utf16.NewEncoder().Bytes(slices.Concat(pieces...))
			return content{data}
		}
	}
	return data, func(pieces ...[]byte) content { return pieces }
}

// withNewlinesOf gives fresh text the line ending of like's first line.
func withNewlinesOf(like, fresh []byte) []byte {
	if first, _, _ := bytes.Cut(like, []byte("\n")); bytes.HasSuffix(first, []byte("\r")) {
		return bytes.ReplaceAll(fresh, []byte("\n"), []byte("\r\n"))
	}
	return fresh
}
