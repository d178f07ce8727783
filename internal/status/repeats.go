package status

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

// attributeTo notes that a probe has found the problems, and the unchecked things, from some indexes on.
func (r *Report) attributeTo(p *Probe, firstProblem, firstUnchecked int) {
	for i := firstProblem; i < len(r.Problems); i++ {
		r.Problems[i].about = p
	}
	for i := firstUnchecked; i < len(r.Unchecked); i++ {
		r.Unchecked[i].about = p
	}
}

// MergeRepeats returns problems with those that several contexts share said once.
func MergeRepeats(problems []Problem) []Problem {
	var merged []Problem
	var sharedBy [][]string
	indexOf := map[string]int{}
	for _, p := range problems {
		if p.about == nil {
			merged = append(merged, p)
			sharedBy = append(sharedBy, nil)
			continue
		}
		key := fmt.Sprint(p.Cause, p.withoutContext(), p.Remedy)
		i, isRepeat := indexOf[key]
		if !isRepeat {
			i = len(merged)
			indexOf[key] = i
			merged = append(merged, p)
			sharedBy = append(sharedBy, nil)
		}
		sharedBy[i] = append(sharedBy[i], p.about.Context)
	}
	for i, names := range sharedBy {
		if len(names) > 1 {
			merged[i].Message = problem.All(names) + merged[i].withoutContext()
		}
	}
	return merged
}

// withoutContext returns the message as it would go on after the names of any contexts.
func (p Problem) withoutContext() string {
	rest, startsWithName := strings.CutPrefix(p.Message, p.about.Context)
	if !startsWithName || !strings.HasPrefix(rest, " cannot ") && !strings.HasPrefix(rest, ":") {
		rest = ": " + p.Message
	}
	rest = strings.Replace(rest, "cluster "+p.about.Cluster+": ", "", 1)
	rest = strings.Replace(rest, "the context "+p.about.Context+" ", "the context ", 1)
	if p.about.ID != "" {
		rest = strings.ReplaceAll(rest, p.about.ID, "of that address")
	}
	if u, err := url.Parse(p.about.Server); err == nil && u.Host != "" {
		// The host with its port is tried first.
		rest = strings.NewReplacer(" "+u.Host, " the server", " "+u.Hostname()+" ", " the server ").Replace(rest)
	}
	return rest
}
