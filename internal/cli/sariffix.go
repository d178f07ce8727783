package cli

import (
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/doctor"
)

type sarifFix struct {
	Description sarifText     `json:"description"`
	Changes     []sarifChange `json:"artifactChanges"`
}

type sarifChange struct {
	Artifact     sarifArtifact      `json:"artifactLocation"`
	Replacements []sarifReplacement `json:"replacements"`
}

type sarifReplacement struct {
	Deleted  sarifRegion `json:"deletedRegion"`
	Inserted sarifText   `json:"insertedContent"`
}

type sarifRegion struct {
	StartLine   int `json:"startLine"`
	StartColumn int `json:"startColumn"`
	EndLine     int `json:"endLine"`
	EndColumn   int `json:"endColumn"`
}

// sarifFixesOf returns a finding's edits as one fix, or none.
func sarifFixesOf(f doctor.Finding) []sarifFix {
	if len(f.Edits) == 0 {
		return nil
	}
	fix := sarifFix{Description: sarifText{Text: f.Advice}}
	if f.Caution != "" {
		fix.Description.Text += " Note that " + f.Caution + "."
	}
	for _, edit := range f.Edits {
		artifact := sarifArtifactOf(edit.File)
		i := slices.IndexFunc(fix.Changes, func(c sarifChange) bool { return c.Artifact == artifact })
		if i < 0 {
			i = len(fix.Changes)
			fix.Changes = append(fix.Changes, sarifChange{Artifact: artifact})
		}
		deleted := sarifRegion{StartLine: edit.Start.Line, StartColumn: edit.Start.Column, EndLine: edit.End.Line, EndColumn: edit.End.Column}
		fix.Changes[i].Replacements = append(fix.Changes[i].Replacements, sarifReplacement{Deleted: deleted, Inserted: sarifText{Text: edit.Text}})
	}
	return []sarifFix{fix}
}
