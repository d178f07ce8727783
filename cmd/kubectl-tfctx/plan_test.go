package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/tfctx/kubectl-tfctx/internal/fixture"
)

// writePlan is "plan FILE WORD...". It saves a plan of the code in the file's directory. The words are:
//
//	var:NAME=VALUE, workspace:NAME, version:N
//	module:NAME=DIR           the code of a call
//	ACTION:ADDRESS[@ALIAS]    a change, such as create:helm_release.a
//	had:ADDRESS=BEFORE/AFTER  an object's uid around the refresh; - is none, and an empty one is an object that is gone
//	was:CLUSTER, is:CLUSTER   a cluster before and after the refresh, as "state" takes it
func writePlan(ts *testscript.TestScript, _ bool, args []string) {
	path := ts.MkAbs(args[0])
	root := filepath.Dir(path)
	p := fixture.Plan{Files: codeIn(ts, root), Variables: map[string]string{}}

	var was, is, before, after []string
	for _, word := range args[1:] {
		kind, rest, _ := strings.Cut(word, ":")
		name, value, _ := strings.Cut(rest, "=")
		switch kind {
		case "var":
			p.Variables[name] = value
		case "workspace":
			p.Workspace = rest
		case "version":
			version, err := strconv.ParseUint(rest, 10, 64)
			ts.Check(err)
			p.Version = version
		case "module":
			p.Modules = append(p.Modules, fixture.Module{Key: name, Dir: value, Files: codeIn(ts, filepath.Join(root, value))})
		case "was":
			was = append(was, rest)
		case "is":
			is = append(is, rest)
		case "had":
			oldUID, newUID, _ := strings.Cut(value, "/")
			before = append(before, objectInState(name, oldUID))
			after = append(after, objectInState(name, newUID))
			if oldUID != newUID {
				p.Drift = append(p.Drift, plannedChange("update", name))
			}
		default:
			p.Changes = append(p.Changes, plannedChange(kind, rest))
		}
	}
	p.Previous = stateWithObjects(was, before)
	p.Refreshed = stateWithObjects(is, after)
	data, err := p.Bytes()
	ts.Check(err)
	ts.Check(os.WriteFile(path, data, 0o600))
}

func codeIn(ts *testscript.TestScript, dir string) map[string][]byte {
	paths, err := filepath.Glob(filepath.Join(dir, "*.tf"))
	ts.Check(err)
	code := map[string][]byte{}
	for _, path := range paths {
		code[filepath.Base(path)] = []byte(ts.ReadFile(path))
	}
	return code
}

func plannedChange(action, addressAndAlias string) fixture.Change {
	address, alias, _ := strings.Cut(addressAndAlias, "@")
	words := strings.Split(address, ".")
	resourceType := words[len(words)-2]
	providerType, _, _ := strings.Cut(resourceType, "_")
	provider := fmt.Sprintf(`provider["registry.terraform.io/hashicorp/%s"].%s`, providerType, alias)
	return fixture.Change{Action: action, Address: address, Provider: strings.TrimSuffix(provider, ".")}
}

func objectInState(address, uid string) string {
	if uid == "" {
		return ""
	}
	resourceType, name, _ := strings.Cut(address, ".")
	const format = `{"mode": "managed", "type": %q, "name": %q, "provider": %q, "instances": [{"attributes": {"data": "SECRET", "metadata": [{"uid": %q}]}}]}`
	return fmt.Sprintf(format, resourceType, name, plannedChange("", address).Provider, strings.Trim(uid, "-"))
}

func stateWithObjects(clusterWords, objects []string) []byte {
	objects = slices.DeleteFunc(objects, func(object string) bool { return object == "" })
	list := strings.Join(objects, ", ")
	if len(objects) > 0 && len(clusterWords) > 0 {
		list += ", "
	}
	const start = `"resources": [`
	return bytes.Replace(fixture.State("plan", 1, clusters(clusterWords)...), []byte(start), []byte(start+list), 1)
}
