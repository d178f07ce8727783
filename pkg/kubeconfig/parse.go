package kubeconfig

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
)

var errNotKubeconfig = errors.New("it is not a kubeconfig")

// parse reads a file's bytes as kubectl does.
func parse(data []byte) (*api.Config, error) {
	text, _ := decode(data)
	config, err := clientcmd.Load(text)
	if err != nil && !utf8.Valid(text) {
		return nil, errors.New("it is not UTF-8; save it as UTF-8")
	}
	if err != nil {
		return nil, withoutContent(err)
	}
	if api.IsConfigEmpty(config) && isOtherYAML(text) {
		return nil, errNotKubeconfig
	}
	return config, nil
}

// withoutContent keeps the part of clientcmd's message that is known to quote
// no secret. The one for a duplicate name goes on to print every entry.
func withoutContent(err error) error {
	safe := regexp.MustCompile(strings.Join([]string{
		`line \d+: [^\n]*`, `duplicate name "(?:[^"\\]|\\.)*"`, `illegal base64 data`, `cannot unmarshal \w+ into Go struct field \S+`,
		`control characters are not allowed`,
		`exceeded max depth(?: of \d+)?`, `document contains excessive aliasing`, `unknown anchor`, `value contains itself`,
		// The parser gives no number for the first line.
		`yaml: (?:mapping values|did not find|could not find|found) [^\n]*`,
	}, "|"))
	if cause := safe.FindString(err.Error()); cause != "" {
		return errors.New(strings.TrimPrefix(cause, "yaml: "))
	}
	if runtime.IsNotRegisteredError(err) {
		return fmt.Errorf("%w: its kind must be Config, and its apiVersion v1", errNotKubeconfig)
	}
	return errNotKubeconfig
}

// isOtherYAML reports whether text has keys and none is a kubeconfig's.
// clientcmd reads such a file, a state for instance, as an empty kubeconfig.
func isOtherYAML(text []byte) bool {
	var top map[string]yaml.Node
	if yaml.Unmarshal(text, &top) != nil || len(top) == 0 {
		return false
	}
	return !slices.ContainsFunc([]string{"apiVersion", "kind", "clusters", "contexts", "users", currentKey, "preferences"},
		func(key string) bool { return top[key].Kind != 0 })
}
