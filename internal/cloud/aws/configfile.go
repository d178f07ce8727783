package aws

import (
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/aws/aws-sdk-go-v2/config"

	"github.com/tfctx/kubectl-tfctx/internal/files"
)

func configFile() string {
	return fileNamedBy("AWS_CONFIG_FILE", config.DefaultSharedConfigFilename())
}

func credentialsFile() string {
	return fileNamedBy("AWS_SHARED_CREDENTIALS_FILE", config.DefaultSharedCredentialsFilename())
}

// fileNamedBy expands the variables and the ~ in a path, as the aws CLI does and the SDK does not.
func fileNamedBy(variable, usual string) string {
	path := os.Getenv(variable)
	if path == "" {
		return usual
	}
	if files.Exists(path) {
		return path
	}
	path = os.ExpandEnv(path)
	rest, isInHome := strings.CutPrefix(filepath.ToSlash(path), "~/")
	home, err := os.UserHomeDir()
	if isInHome && err == nil {
		return filepath.Join(home, rest)
	}
	return path
}

// section is a part of one of the two files. Its keys are in lower case.
type section struct {
	header string
	keys   map[string]string
}

// parseSections reads a file by the aws CLI's rules, which are Python's and which
// Go's INI libraries do not follow. A line belongs to the key above it only if it is
// indented further than that key, and a backslash joins nothing. Nested values are left out.
func parseSections(text string) []section {
	const noKey = -1
	var sections []section
	keyIndent := noKey
	for line := range strings.Lines(text) {
		content := strings.TrimSpace(line)
		if content == "" || content[0] == '#' || content[0] == ';' {
			continue
		}
		indent := len(line) - len(strings.TrimLeftFunc(line, unicode.IsSpace))
		if keyIndent != noKey && indent > keyIndent {
			continue
		}
		headerEnd := strings.LastIndex(content, "]")
		if content[0] == '[' && headerEnd > 0 {
			sections = append(sections, section{header: content[1:headerEnd], keys: map[string]string{}})
			keyIndent = noKey
			continue
		}
		separator := strings.IndexAny(content, "=:")
		if separator < 0 || len(sections) == 0 {
			continue
		}
		key := strings.ToLower(strings.TrimSpace(content[:separator]))
		sections[len(sections)-1].keys[key] = strings.TrimSpace(content[separator+1:])
		keyIndent = indent
	}
	return sections
}

// readSections returns none for a file that cannot be read.
func readSections(path string) []section {
	text, _ := files.ReadText(path)
	return parseSections(string(text))
}

// spelledProfile returns what follows "profile" in a header of the config file, or ""
// for another kind of section. The name may be in quotes.
func (s section) spelledProfile() string {
	if s.header == "default" {
		return s.header
	}
	words := strings.Fields(s.header)
	if len(words) < 2 || words[0] != "profile" {
		return ""
	}
	return strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(s.header), "profile"))
}

// profileName returns the name by which the aws CLI knows a section of the config
// file, or "" if it is no profile. A name with a space in it has to be in quotes.
func (s section) profileName() string {
	spelled := s.spelledProfile()
	for _, quote := range []string{`"`, `'`} {
		if len(spelled) > 2 && strings.HasPrefix(spelled, quote) && strings.HasSuffix(spelled, quote) {
			return spelled[1 : len(spelled)-1]
		}
	}
	if strings.ContainsFunc(spelled, unicode.IsSpace) {
		return ""
	}
	return spelled
}

// nameForSDK returns the name by which the SDK finds a profile. The SDK keeps the
// quotes of a header, and so takes that section and the profile's keys for two profiles.
func nameForSDK(profile, configPath, credentialsPath string) string {
	for _, s := range readSections(credentialsPath) {
		if s.header == profile {
			return profile
		}
	}
	for _, s := range readSections(configPath) {
		if profile != "" && s.profileName() == profile {
			return s.spelledProfile()
		}
	}
	return profile
}
