package workdir

import (
	"cmp"
	"crypto/sha1"
	"encoding/base64"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
)

// newestCache returns the folder that Terragrunt last ran a unit in, or "".
// The cache may also hold the folders of earlier sources. Each run writes its
// folder's manifest anew, so the newest manifest tells which is in use.
func (d Dir) newestCache() string {
	var newest string
	var newestTime time.Time
	visit := func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() && (entry.Name() == ".terraform" || entry.Name() == ".git") {
			return fs.SkipDir
		}
		if entry.Name() != ".terragrunt-module-manifest" || !tfconfig.IsModule(files.Disk{}, filepath.Dir(path)) {
			return nil
		}
		if info, err := entry.Info(); err == nil && info.ModTime().After(newestTime) {
			newest = filepath.Dir(path)
			newestTime = info.ModTime()
		}
		return nil
	}
	for _, folder := range d.cacheFolders() {
		// The visitor returns no error but SkipDir.
		_ = filepath.WalkDir(folder, visit)
	}
	return newest
}

// CacheOf returns the folder of a unit's cache that is for a source, or "". The source's URL may have several spellings.
func (d Dir) CacheOf(urls []string) string {
	for _, folder := range d.cacheFolders() {
		for _, name := range cacheNames(urls...) {
			if files.Exists(filepath.Join(folder, name)) {
				return filepath.Join(folder, name)
			}
		}
	}
	return ""
}

// HasVersion reports whether such a folder holds the version of a remote source that a query asks for.
func HasVersion(cache, query string) bool {
	// The file is written last, so a download that was cut short has none.
	version, _ := files.ReadText(filepath.Join(cache, ".terragrunt-source-version"))
	return slices.Contains(cacheNames(query), string(version))
}

// cacheFolders returns where Terragrunt caches a unit. It names the folder by a
// digest of the unit's path, which it may have been given with or without links.
// A folder from before the unit was moved has another digest, and is not found.
func (d Dir) cacheFolders() []string {
	unit := d.Named
	cache := files.Under(unit, cmp.Or(os.Getenv("TG_DOWNLOAD_DIR"), os.Getenv("TERRAGRUNT_DOWNLOAD"), d.downloadDir, ".terragrunt-cache"))
	abs, _ := filepath.Abs(unit)
	var folders []string
	for _, name := range cacheNames(abs, files.RealPath(unit)) {
		folders = append(folders, filepath.Join(cache, name))
	}
	return folders
}

// cacheNames returns the distinct digests of some paths. On Windows, Terragrunt 1
// digests a path with its backslashes, and earlier versions with forward slashes.
func cacheNames(paths ...string) []string {
	var names []string
	for _, path := range paths {
		for _, spelling := range []string{path, strings.ReplaceAll(path, `\`, "/")} {
			digest := sha1.Sum([]byte(spelling))
			names = append(names, base64.RawURLEncoding.EncodeToString(digest[:]))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
