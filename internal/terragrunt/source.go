package terragrunt

import (
	"net/url"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
)

// Source is where a unit's Terraform code comes from.
type Source struct {
	// Address is as it is written, and is "" for a unit that runs its own folder.
	Address string
	// Dir is the module's folder, if that is in the repository.
	Dir string
	// Gap, if it has a reason, says why the code cannot be found at all.
	Gap tfeval.Gap
	At  hcl.Range
}

// IsRemote reports whether the code has to be downloaded.
func (s Source) IsRemote() bool { return s.Dir == "" && s.Gap.Reason == "" }

// String returns the address without the parts that may be secret.
func (s Source) String() string {
	address, _, _ := strings.Cut(s.Address, "?")
	if scheme, rest, hasScheme := strings.Cut(address, "://"); hasScheme {
		return scheme + "://" + rest[strings.LastIndex(rest, "@")+1:]
	}
	return address
}

// Source returns the unit's.
func (u *Unit) Source() Source {
	given := setting{at: u.config.file.At}
	for _, layer := range u.config.layers() {
		for _, terraform := range layer.file.Nested("terraform") {
			if argument, isThere := terraform.Arguments["source"]; isThere {
				given = setting{Value: layer.scope.Eval(argument.Expr), at: argument.At}
			}
		}
	}
	s := Source{Address: given.Text(), At: given.at, Gap: given.Gap}
	blindSpot, isBlind := u.BlindSpot()
	switch {
	case !given.IsKnown():
	case s.Address == "" && isBlind:
		s.Gap = blindSpot
	case s.Address == "":
		s.Dir = u.OwnDir()
	case u.isLocal(s.Address):
		s.Dir, s.Gap = u.localDir(s.Address)
	}
	return s
}

// isLocal tells a folder from an address, as Terragrunt's downloader does.
func (u *Unit) isLocal(address string) bool {
	if strings.HasPrefix(address, ".") || filepath.IsAbs(address) || strings.HasPrefix(address, "file://") {
		return true
	}
	host, _, _ := strings.Cut(address, "/")
	return !strings.ContainsAny(host, ".:@")
}

func (u *Unit) localDir(address string) (string, tfeval.Gap) {
	path, _, _ := strings.Cut(strings.TrimPrefix(address, "file://"), "?")
	dir, isAllowed := u.locate(filepath.Clean(files.Under(u.Dir, path)))
	// Without Git, the top of the checkout is a guess, and modules often lie beside it.
	if !isAllowed && u.checkout.isRepository {
		return "", tfeval.Gap{Reference: "its source", Reason: outsideRepository}
	}
	if !u.loader.exists(dir) {
		return "", tfeval.Gap{Reference: "its source, " + address + ",", Reason: "does not exist"}
	}
	return u.loader.realPath(dir), tfeval.Gap{}
}

// Download splits a source as Terragrunt does to name its cache. It returns the
// spellings that the repository's URL may have there, the query, and the module's folder in it.
func (s Source) Download() (urls []string, query, subfolder string) {
	address, rawQuery, _ := strings.Cut(s.Address, "?")
	// A query that cannot be parsed matches no cache.
	parameters, _ := url.ParseQuery(rawQuery)

	start := 0
	if i := strings.Index(address, "://"); i >= 0 {
		start = i + len("://")
	}
	if i := strings.Index(address[start:], "//"); i >= 0 {
		subfolder = address[start+i+len("//"):]
		address = address[:start+i]
	}

	if !s.IsRemote() {
		return []string{"file://" + filepath.ToSlash(strings.TrimSuffix(s.Dir, filepath.Clean("/"+subfolder)))}, "", subfolder
	}
	bare := strings.TrimPrefix(address, "git::")
	urls = []string{address, "git::" + bare}
	switch {
	case start == 0 && strings.Contains(bare, "@"):
		urls = append(urls, "git::ssh://"+strings.Replace(bare, ":", "/", 1))
	case start == 0:
		urls = append(urls, "git::https://"+strings.TrimSuffix(bare, ".git")+".git")
	}
	return urls, parameters.Encode(), subfolder
}
