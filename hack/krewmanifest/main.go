// Command krewmanifest fills in .krew.yaml as krew-release-bot would, but from
// the archives in a directory. Platforms that have none there are left out.
//
//	krewmanifest TEMPLATE TAG DIR
//
// It writes DIR/tfctx.yaml.
package main

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"text/template"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 4 {
		log.Fatal("usage: krewmanifest TEMPLATE TAG DIR")
	}
	if err := write(os.Args[1], os.Args[2], os.Args[3]); err != nil {
		log.Fatal(err)
	}
}

func write(templatePath, tag, dir string) error {
	const absent = "ABSENT"
	found := false
	addURIAndSha := func(url, tag string) (string, error) {
		url = strings.ReplaceAll(url, "{{ .TagName }}", tag)
		archive, err := os.ReadFile(filepath.Join(dir, path.Base(url)))
		if errors.Is(err, fs.ErrNotExist) {
			return absent, nil
		}
		found = true
		return fmt.Sprintf("uri: %s\n    sha256: %x", url, sha256.Sum256(archive)), err
	}
	t, err := template.New(filepath.Base(templatePath)).Funcs(template.FuncMap{"addURIAndSha": addURIAndSha}).ParseFiles(templatePath)
	if err != nil {
		return err
	}
	var manifest bytes.Buffer
	if err := t.Execute(&manifest, struct{ TagName string }{tag}); err != nil {
		return err
	}
	if !found {
		return fmt.Errorf("%s has no archive that %s names", dir, templatePath)
	}
	unwanted := regexp.MustCompile(`(?m)^#.*\n|^  - .*\n(    .*\n)*    ` + absent + `\n(    .*\n)*`)
	return os.WriteFile(filepath.Join(dir, "tfctx.yaml"), unwanted.ReplaceAll(manifest.Bytes(), nil), 0o644)
}
