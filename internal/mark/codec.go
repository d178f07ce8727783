package mark

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strings"

	quickjson "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

const version = "v1"

// Extensions are those of a context, cluster or user.
type Extensions = map[string]runtime.Object

// Status says whose an entry is.
type Status int

// An Unreadable mark is of a later version, or damaged, and means hands off.
const (
	Unmarked Status = iota
	Ours
	Unreadable
)

type versioned struct {
	Version string `json:"version"`
	Mark
}

// Read returns an entry's mark. Of an unreadable one it returns the ID, if any.
func Read(extensions Extensions) (Mark, Status) {
	extension, ok := extensions[Extension]
	if !ok {
		return Mark{}, Unmarked
	}
	raw, ok := extension.(*runtime.Unknown)
	if !ok {
		return Mark{}, Unreadable
	}
	var v versioned
	if err := quickjson.Unmarshal(unguardAll(raw.Raw), &v); err != nil || v.Version != version || v.ID == "" {
		return Mark{ID: v.ID}, Unreadable
	}
	return v.Mark, Ours
}

// Write puts a mark among an entry's extensions.
func Write(extensions *Extensions, m Mark) {
	data, _ := json.Marshal(versioned{version, m}) // strings cannot fail to encode
	if *extensions == nil {
		*extensions = Extensions{}
	}
	(*extensions)[Extension] = &runtime.Unknown{Raw: mapStrings(data, guarded), ContentType: runtime.ContentTypeJSON}
}

// guard goes before a value such as 012345678901 or yes. The vendors' tools
// drop the quotes around those when they rewrite a kubeconfig.
const guard = "str:"

func guarded(s string) string {
	if plain.LooksTyped(s) || strings.HasPrefix(s, guard) {
		return guard + s
	}
	return s
}

// Unguard returns the value that a string in a stored mark stands for.
func Unguard(s string) string { return strings.TrimPrefix(s, guard) }

func unguardAll(data []byte) []byte {
	// Unless a string has a quote in it, a guard after a quote is at the start of one.
	if bytes.Contains(data, []byte(`\"`)) {
		return mapStrings(data, Unguard)
	}
	return bytes.ReplaceAll(data, []byte(`"`+guard), []byte(`"`))
}

// mapStrings rewrites every string in JSON. No name of ours needs a guard, so
// names pass through unharmed. Invalid JSON gives nil.
func mapStrings(data []byte, f func(string) string) []byte {
	var out bytes.Buffer
	in, encoder := jsontext.NewDecoder(bytes.NewBuffer(data)), jsontext.NewEncoder(&out)
	for {
		token, err := in.ReadToken()
		if errors.Is(err, io.EOF) {
			return bytes.TrimSpace(out.Bytes())
		}
		if token.Kind() == '"' {
			token = jsontext.String(f(token.String()))
		}
		if err != nil || encoder.WriteToken(token) != nil {
			return nil
		}
	}
}

// Rank is a [cluster.Rank] that is stored as a word.
type Rank cluster.Rank

func rankNames() map[cluster.Rank]string {
	return map[cluster.Rank]string{cluster.Output: "output", cluster.DataSource: "data", cluster.Managed: "resource", cluster.Cloud: "cloud"}
}

func (r Rank) String() string { return rankNames()[cluster.Rank(r)] }

// MarshalText implements [encoding.TextMarshaler].
func (r Rank) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (r *Rank) UnmarshalText(text []byte) error {
	for rank, name := range rankNames() {
		if name == string(text) {
			*r = Rank(rank)
			return nil
		}
	}
	return errors.New("unknown rank")
}
