package environments

import (
	"cmp"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
)

// file is a var file or a backend file, or the example of one.
type file struct {
	path string
	// keys are what it sets.
	keys []string
	err  error

	isBackend, isExample bool
	// folder and stem are what its folders and its own name say of an environment. Either may be "".
	folder, stem string
	// isAmbiguous is set for a backend file beside the root that may as well be another root's.
	isAmbiguous bool
	// isUncertain is set for a var file that may or may not be passed to the root.
	isUncertain bool
}

// namesState reports whether a backend file says which state of a bucket is meant.
func (f file) namesState() bool {
	return slices.Contains(f.keys, "key") || slices.Contains(f.keys, "prefix")
}

// name returns that of the file's environment, or "" for a file that goes with each.
func (f file) name() string { return strings.Trim(f.folder+"-"+f.stem, "-") }

func readFile(path string) file {
	body, err := tfconfig.Parse(files.Disk{}, path)
	attributes, _ := body.JustAttributes()
	f := file{path: path, keys: slices.Sorted(maps.Keys(attributes)), err: err}
	if len(tfconfig.BlocksIn(body, "workspaces")) > 0 {
		f.keys = append(f.keys, "workspaces")
	}
	return f
}

// maxDepth is how many folders down a file is looked for, and maxFiles ends the search in a huge tree.
const (
	maxDepth = 3
	maxFiles = 5000
)

// ownFiles returns those in the root, and in its folders that have no code.
func (r root) ownFiles() []file {
	var all []file
	for _, name := range candidates(r.dir, "", 0, nil) {
		isAutomatic := name == filepath.Base(name) && isReadUnasked(name)
		if f, isOne := r.classify(filepath.Join(r.dir, name), name); isOne && !isAutomatic {
			all = append(all, f)
		}
	}
	return all
}

func isReadUnasked(name string) bool {
	name = strings.TrimSuffix(name, ".json")
	return name == "terraform.tfvars" || strings.HasSuffix(name, ".auto.tfvars")
}

// candidates adds the files in and below a folder that have a likely extension, by their paths from top.
func candidates(top, folder string, depth int, found []string) []string {
	entries := files.Disk{}.List(filepath.Join(top, folder))
	isOfRoot := func(e fs.DirEntry) bool { return filepath.Ext(e.Name()) == ".tf" || e.Name() == tfconfig.UnitFile }
	if folder != "" && slices.ContainsFunc(entries, isOfRoot) {
		return found
	}
	for _, entry := range entries {
		name := entry.Name()
		isPassedOver := slices.Contains([]string{"modules", "examples", "example", "tests", "fixtures", "node_modules"}, name)
		switch {
		case strings.HasPrefix(name, ".") || isPassedOver || len(found) > maxFiles:
		case entry.IsDir() && depth < maxDepth:
			found = candidates(top, filepath.Join(folder, name), depth+1, found)
		case !entry.IsDir() && hasLikelyExtension(name):
			found = append(found, filepath.Join(folder, name))
		}
	}
	return found
}

func hasLikelyExtension(name string) bool {
	others := []string{".hcl", ".tfbackend", ".conf", ".config", ".cfg", ".backend"}
	return isVarFile(name) || slices.Contains(others, filepath.Ext(withoutExampleWord(name)))
}

// withoutExampleWord returns the name of the file that an example, such as backend.hcl.example, is for.
func withoutExampleWord(name string) string {
	parts := slices.DeleteFunc(strings.Split(name, "."), isExampleWord)
	return strings.Join(parts, ".")
}

func isVarFile(name string) bool {
	_, after, found := strings.Cut(name, ".tfvars")
	return found && (after == "" || after == ".json" || isExampleWord(strings.TrimLeft(after, ".-_")))
}

// classify reads a file, whose name is its path from where the search began. It returns false for one of neither kind.
func (r root) classify(path, name string) (file, bool) {
	// A link may lead out of the repository.
	if top := cmp.Or(r.repository, filepath.Dir(r.dir)); !files.IsBelow(top, files.RealPath(path)) {
		return file{}, false
	}
	f := readFile(r.shown(path))
	words := wordsOf(name)
	f.isExample = slices.ContainsFunc(words, isExampleWord)

	saysBackend := slices.ContainsFunc(words, func(word string) bool {
		return slices.Contains([]string{"backend", "backends", "state", "tfbackend"}, word)
	})
	// A root may well have a variable named "prefix" or "bucket".
	namesPlace := slices.ContainsFunc(f.keys, func(key string) bool { return isPlaceKey(key) && (saysBackend || !r.declares(key)) })
	setsVariable := slices.ContainsFunc(f.keys, r.declares)
	isMostlyBackend := 2*countFunc(f.keys, isBackendKey) > len(f.keys)
	f.isBackend = namesPlace && isMostlyBackend || saysBackend && (f.err != nil || !isVarFile(name) && isMostlyBackend)

	// An example need not be valid, and then tells nothing.
	if f.isExample && f.isBackend && !namesPlace {
		return file{}, false
	}

	own := filepath.Base(r.dir)
	f.folder = nameIn(filepath.Dir(name), own)
	f.stem = nameIn(filepath.Base(name), own)
	if f.isBackend {
		// Without a backend block, init has no use for one, and it refuses one that is for another type of backend.
		return f, r.code.Backend != nil && !slices.ContainsFunc(f.keys, r.rejectsKey)
	}
	// Such a file, as secrets.tfvars, is often encrypted in the repository, and may set anything.
	if f.err != nil && f.name() == "" {
		f.isUncertain = true
		f.keys = r.variables()
	}
	return f, isVarFile(name) && (setsVariable || f.err != nil || len(f.keys) == 0 && isUsualName(f.name()))
}

func countFunc(items []string, counts func(string) bool) int {
	return len(slices.DeleteFunc(slices.Clone(items), func(item string) bool { return !counts(item) }))
}

// isPlaceKey reports whether a backend's key says where a state is.
func isPlaceKey(key string) bool {
	return slices.Contains([]string{"address", "bucket", "container_name", "key", "organization", "path", "prefix", "storage_account_name", "workspaces"}, key)
}

// rejectsKey reports whether a key says where a state is, but only for other types of backend than the root's.
func (r root) rejectsKey(key string) bool {
	if r.code.Backend == nil || len(r.code.Backend.Labels) == 0 {
		return false
	}
	byType := map[string][]string{
		"azurerm": {"container_name", "key", "storage_account_name"},
		"gcs":     {"bucket", "path", "prefix"},
		"http":    {"address"},
		"local":   {"path"},
		"s3":      {"bucket", "key"},
	}
	accepted, isKnown := byType[r.code.Backend.Labels[0]]
	return isKnown && isPlaceKey(key) && !slices.Contains(accepted, key)
}

func isBackendKey(key string) bool {
	others := []string{
		"access_key", "acl", "assume_role", "client_id", "credentials", "dynamodb_table", "encrypt", "endpoint", "endpoints", "force_path_style", "hostname",
		"impersonate_service_account", "kms_key_id", "password", "profile", "region", "resource_group_name", "role_arn", "secret_key", "subscription_id",
		"tenant_id", "username", "workspace_key_prefix",
	}
	isSwitch := strings.HasPrefix(key, "use_") || strings.HasPrefix(key, "skip_") || strings.Contains(key, "lock_")
	return isPlaceKey(key) || isSwitch || slices.Contains(others, key)
}
