package environments

import (
	"cmp"
	"slices"
	"strings"
)

// wordsOf splits a path at every separator.
func wordsOf(path string) []string {
	return strings.FieldsFunc(strings.ToLower(path), func(r rune) bool { return strings.ContainsRune(`/\.-_`, r) })
}

// nameIn returns what is left of a path once the words that say what a file is
// are gone, and a root's name if that is not all there is to it.
func nameIn(path, rootName string) string {
	var parts []string
	for segment := range strings.FieldsFuncSeq(path, func(r rune) bool { return strings.ContainsRune(`/\.`, r) }) {
		if segment == rootName && !isUsualName(segment) {
			continue
		}
		if !isUsualName(rootName) {
			segment = strings.TrimSuffix(strings.TrimPrefix(segment, rootName+"-"), "-"+rootName)
		}
		if kept := withoutFillers(segment); kept != "" {
			parts = append(parts, kept)
		}
	}
	return strings.Join(parts, "-")
}

// withoutFillers drops such words from both ends. Within a name, separators stay as they are written.
func withoutFillers(segment string) string {
	const separators = "-_"
	for {
		segment = strings.Trim(segment, separators)
		first := strings.IndexAny(segment+"-", separators)
		last := strings.LastIndexAny(segment, separators) + 1
		switch {
		case segment == "":
			return ""
		case isFiller(segment[:first]):
			segment = segment[first:]
		case isFiller(segment[last:]):
			segment = segment[:last]
		default:
			return segment
		}
	}
}

func isFiller(word string) bool {
	fillers := []string{
		"auto", "azurerm", "backend", "backends", "cfg", "conf", "config", "configs", "env", "environment", "environments", "envs", "gcs", "hcl", "inputs",
		"json", "main", "params", "remote", "s3", "state", "states", "terraform", "tf", "tfbackend", "tfvars", "values", "var", "variables", "vars", "workspaces",
		// A file of one of these names goes with every environment.
		"base", "common", "defaults", "global", "secret", "secrets", "shared", "tags", "versions",
	}
	return slices.Contains(fillers, strings.ToLower(word)) || isExampleWord(strings.ToLower(word))
}

func isExampleWord(word string) bool {
	return slices.Contains([]string{"dist", "example", "sample", "template", "tmpl", "tpl"}, word)
}

// longName returns the usual name that another is short for, or else that name, in lower case.
func longName(name string) string {
	long := map[string]string{"dev": "development", "prod": "production", "prd": "production", "stg": "staging", "stage": "staging", "tst": "test"}
	name = strings.ToLower(name)
	return cmp.Or(long[name], name)
}

// isUsualName reports whether a name has a word that environments are often named by.
func isUsualName(name string) bool {
	usual := []string{"development", "nonprod", "perf", "preprod", "production", "qa", "sandbox", "staging", "test", "uat"}
	return slices.ContainsFunc(wordsOf(name), func(word string) bool { return slices.Contains(usual, longName(word)) })
}

// mentions reports whether a text has all the words of a name in a row, each in its short or its long form.
func mentions(text, name string) bool {
	spelledOut := func(path string) string {
		words := wordsOf(path)
		for i, word := range words {
			words[i] = longName(word)
		}
		return " " + strings.Join(words, " ") + " "
	}
	return strings.Contains(spelledOut(text), spelledOut(name))
}
