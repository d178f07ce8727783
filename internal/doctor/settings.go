package doctor

import (
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/settings"
	"github.com/tfctx/kubectl-tfctx/internal/verbose"
)

// ApplySettings gives findings the severities that their stack's project file
// sets, and takes out those of the rules that it turns off. It changes the
// diagnoses in place.
func ApplySettings(log *verbose.Log, diagnoses []Diagnosis) error {
	for i := range diagnoses {
		severities, err := projectSeverities(log, diagnoses[i].realDir)
		if err != nil {
			return err
		}
		diagnoses[i].setSeverities(severities)
	}
	return nil
}

func (d *Diagnosis) setSeverities(byRule map[string]string) {
	var kept []Finding
	for _, f := range d.Findings {
		severity, isSet := byRule[f.Rule]
		if severity == settings.Off {
			d.Silenced.BySettings++
			continue
		}
		if isSet {
			f.Severity = Severity(severity)
		}
		kept = append(kept, f)
	}
	slices.SortStableFunc(kept, func(a, b Finding) int { return b.Severity.level() - a.Severity.level() })
	d.Findings = kept
}

// projectSeverities returns, by rule, what the project file of a directory sets.
func projectSeverities(log *verbose.Log, dir string) (map[string]string, error) {
	project, err := settings.ReadProject(log, dir)
	if err != nil {
		return nil, err
	}
	byRule := map[string]string{}
	for _, entry := range project.Doctor.Severities() {
		if err := checkRuleSeverity(entry); err != nil {
			path := files.Like(".", settings.ProjectFileIn(project.Dir))
			return nil, problem.New("%s:%d: %w", path, entry.Line, err).Try(problem.Remedy(err)...)
		}
		byRule[entry.Rule] = entry.Severity
	}
	return byRule, nil
}

// CheckRuleName refuses a word that is no rule's name.
func CheckRuleName(name string) error {
	var rules []string
	for _, rule := range Rules() {
		rules = append(rules, rule.Name)
	}
	if slices.Contains(rules, name) {
		return nil
	}
	return problem.New("%.40q is not a rule of doctor", name).
		Try(nearestOr(name, rules, "a finding names its rule in brackets, such as [same-apply]"))
}

func checkRuleSeverity(entry settings.RuleSeverity) error {
	if err := CheckRuleName(entry.Rule); err != nil {
		return err
	}

	severities := append([]string{settings.Off}, plain.Strings(Severities())...)
	if !slices.Contains(severities, entry.Severity) {
		return problem.New("%s: %.40q is not a severity", entry.Rule, entry.Severity).
			Try(nearestOr(entry.Severity, severities, "use "+problem.Choices(severities)))
	}

	if entry.Rule == "syntax" && entry.Severity != string(Error) {
		return problem.New("syntax cannot be turned off or lowered, because a root with such a fault is not checked").
			Try("remove this entry")
	}
	return nil
}

// nearestOr suggests the name that a word may be a slip for, or else returns other advice.
func nearestOr(word string, names []string, advice string) string {
	near := problem.Nearest(word, names)
	if word == "" || len(near) == 0 {
		return advice
	}
	return "did you mean " + near[0] + "?"
}
