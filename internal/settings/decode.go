package settings

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/filter"
	"github.com/tfctx/kubectl-tfctx/internal/naming"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/tunnel"
	"github.com/tfctx/kubectl-tfctx/internal/wrapper"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
)

// maxSize keeps the parser, which may take a hundred times a file's size, within the memory.
const maxSize = 1 << 20

func read[File User | Project](path string) (file File, err error) {
	text, err := files.ReadText(path)
	if errors.Is(err, fs.ErrNotExist) {
		return file, err
	} else if err != nil {
		return file, problem.New("%s: %w", path, problem.OS(err)).Try("check the file and its permissions")
	}
	if len(text) > maxSize {
		return file, problem.New("%s: it is larger than 1 MiB", path).Try("check that it is a file of settings")
	}
	if !utf8.Valid(text) {
		return file, problem.New("%s: it is not UTF-8", path).Try("save it as UTF-8")
	}
	var document, second yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	err = decoder.Decode(&document)
	if errors.Is(err, io.EOF) {
		return file, nil
	} else if err == nil {
		c := checker{path: path, seen: map[visit]bool{}}
		if decoder.Decode(&second) == nil && second.Content[0].Tag != "!!null" {
			return file, c.at(&second, "a second document starts here").Try("remove the ---")
		}
		if err := c.check(document.Content[0], "the file", reflect.TypeFor[File]()); err != nil {
			return file, err
		}
		err = document.Decode(&file)
	}
	if err != nil {
		return file, problem.New("%s: %s", path, strings.Join(strings.Fields(strings.TrimPrefix(err.Error(), "yaml: ")), " ")).Try("mend the YAML")
	}
	return file, nil
}

// checker holds a document against the type that it is for. The decoder's own
// messages name Go types, and suggest nothing.
type checker struct {
	path string
	// seen keeps aliases from being followed twice.
	seen map[visit]bool
}

type visit struct {
	node *yaml.Node
	key  string
	as   reflect.Type
}

func (c checker) at(n *yaml.Node, format string, args ...any) *problem.Error {
	return problem.New("%s:%d: %w", c.path, n.Line, fmt.Errorf(format, args...))
}

// check also makes a list of a single value where a list belongs.
func (c checker) check(n *yaml.Node, key string, t reflect.Type) error {
	if c.seen[visit{n, key, t}] || n.Tag == "!!null" {
		return nil
	}
	c.seen[visit{n, key, t}] = true
	if key == "tunnel" && t.Kind() == reflect.Slice && n.Kind == yaml.ScalarNode && strings.Contains(n.Value, " ") {
		return c.at(n, "tunnel is a list of arguments, and not a line for a shell").Try("such as: tunnel: [ssh, -N, -D, '{{.Port}}', bastion]")
	}
	if t.Kind() == reflect.Slice && n.Kind != yaml.SequenceNode && (n.Alias == nil || n.Alias.Kind != yaml.SequenceNode) {
		*n = yaml.Node{Kind: yaml.SequenceNode, Line: n.Line, Content: []*yaml.Node{new(*n)}}
	}
	switch {
	case n.Alias != nil:
		return c.check(n.Alias, key, t)
	case t == reflect.TypeFor[yaml.Node]():
		// The code that reads such a value checks it.
		return nil
	case t == reflect.TypeFor[wrapper.Template]():
		return c.checkWrapper(n)
	case t == reflect.TypeFor[map[string]*string]():
		return c.checkLoginEnv(n)
	case t.Kind() == reflect.Slice:
		for _, item := range n.Content {
			if err := c.check(item, key, t.Elem()); err != nil {
				return err
			}
		}
	case t.Kind() == reflect.Struct:
		return c.checkKeys(n, key, t)
	case t.Kind() == reflect.Map:
		return c.checkEntries(n, key, t.Elem())
	case n.Kind != yaml.ScalarNode && key == "tag":
		return c.at(n, "a tag is written as KEY=VALUE")
	case n.Kind != yaml.ScalarNode:
		return c.at(n, "%s takes a single value", key).Try("put a value that starts with {, [ or * in quotes")
	case t.Kind() == reflect.Bool && n.Decode(new(bool)) != nil:
		return c.at(n, "%s is true or false", key)
	default:
		if err := checkValue(key, n.Value); err != nil {
			return c.at(n, "%s: %w", key, err)
		}
	}
	return nil
}

func (c checker) checkKeys(n *yaml.Node, what string, t reflect.Type) error {
	fields := map[string]reflect.Type{}
	for _, f := range reflect.VisibleFields(t) {
		if !f.Anonymous && f.Tag.Get("yaml") != "-" {
			fields[f.Tag.Get("yaml")] = f.Type
		}
	}
	keys := slices.Sorted(maps.Keys(fields))
	all := "the keys here are " + strings.Join(keys, ", ")
	if n.Kind != yaml.MappingNode {
		return c.at(n, "%s takes keys with values", what).Try(all)
	}
	fields["<<"] = t
	for pair := range slices.Chunk(n.Content, 2) {
		key := pair[0].Value
		if fields[key] == nil {
			if near := problem.Nearest(key, keys); len(near) > 0 {
				all = "did you mean " + near[0] + "?"
			}
			return c.at(pair[0], "%.40q is not a key of %s", key, what).Try(all)
		}
		if err := c.check(pair[1], key, fields[key]); err != nil {
			return err
		}
	}
	return nil
}

// checkEntries checks a mapping whose keys are names of the user's choice.
func (c checker) checkEntries(n *yaml.Node, what string, t reflect.Type) error {
	if n.Kind != yaml.MappingNode {
		examples := map[string]string{"envs": "{dev: {var-file: dev.tfvars}}", "rules": "{expiring-token: off}"}
		return c.at(n, "%s takes names, each with its settings", what).Try("such as: " + what + ": " + examples[what])
	}
	for pair := range slices.Chunk(n.Content, 2) {
		if err := c.check(pair[1], pair[0].Value, t); err != nil {
			return err
		}
	}
	return nil
}

func checkValue(key, value string) error {
	oneOf := func(words ...string) error {
		if !slices.Contains(words, value) {
			return fmt.Errorf("use %s", problem.Choices(words))
		}
		return nil
	}
	switch key {
	case "name":
		return naming.Check(value)
	case "namespace":
		return naming.CheckNamespace(value)
	case "tag":
		return filter.CheckTag(value)
	case "aws-role-arn":
		return platform.Options{AWSRoleARN: value}.Check()
	case "gcp-account":
		return platform.Options{GCPAccount: value}.Check()
	case "gcp-impersonate":
		return platform.Options{GCPImpersonate: value}.Check()
	case "azure-login":
		return oneOf(platform.AzureLogins()...)
	case "endpoint":
		return oneOf(string(platform.Public), string(platform.Private), string(platform.DNS), string(platform.Gateway), AutoEndpoint)
	case "auth":
		return oneOf(VendorAuth, BuiltinAuth)
	case "cloud":
		return oneOf("aws", "azure", "gcp")
	case "platform":
		if value == "aws" || value == "azure" || value == "gcp" {
			return errors.New("use eks, aks or gke")
		}
	case "variant":
		if naming.Word(value) != value {
			return errors.New("use one word, which goes after the context's name")
		}
	case "via":
		return checkVia(value)
	case "tunnel":
		return tunnel.CheckArgument(value)
	case "proxy": // not quoted, since it may hold a password
		if u, err := url.Parse(value); err != nil || u.Host == "" || !slices.Contains([]string{"http", "https", "socks5"}, u.Scheme) {
			return errors.New("use an http, https or socks5 URL")
		}
	}
	return nil
}
