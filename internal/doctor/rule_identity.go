package doctor

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

func identityMismatch(w *wiring) []Finding {
	login, args, ok := w.login()
	env := w.given(exec).Get("env")
	if !ok || login.Platform != cluster.EKS || w.given(exec).Get("command").Text() != "aws" && !login.Options.Builtin || !env.IsKnown() || hasUnknownFlag(args) {
		return nil
	}
	// A block that reads no cluster's resource may be for another account altogether.
	aws := w.Module.Default("aws")
	if w.cluster.resource != nil {
		aws = w.cluster.resource.Provider()
	} else if len(w.given(host).Origins) == 0 {
		return nil
	}
	profile, role := aws.AWSLogin()
	var lacks, flags []string
	// A profile may assume the role by itself.
	if profile.IsSet() && login.Options.AWSProfile == "" && env.Get("AWS_ACCESS_KEY_ID").IsNull() && (profile.Text() == "" || profile.Text() != os.Getenv("AWS_PROFILE")) && profile.Text() != "default" {
		lacks, flags = append(lacks, "profile"), append(flags, `"--profile"`, sourceIn(w.Module, aws, profile, "profile"))
	}
	if role.IsSet() && login.Options.AWSRoleARN == "" && (login.Options.AWSProfile == "" || login.Options.AWSProfile == profile.Text()) {
		lacks, flags = append(lacks, "role"), append(flags, `"--role-arn"`, sourceIn(w.Module, aws, role, "assume_role", "role_arn"))
	}
	if len(lacks) == 0 {
		return nil
	}
	return []Finding{{
		Severity: Warning, at: w.place(exec), Terraform: "Unauthorized; the server has asked for the client to provide credentials",
		Message: fmt.Sprintf("The provider %s has a %s that the login of %s lacks, so the two are different users.", aws.Address, problem.All(lacks), w.Address),
		Advice:  "Give the login the same.",
		Fix: w.edit(func(settings *code) bool {
			block := settings.find(exec)
			if !block.isPlain() || block.find("args") == nil {
				return false
			}
			block.set("args", extend(block.find("args").value, strings.Join(flags, ", ")))
			return true
		}),
	}}
}

// hasUnknownFlag reports whether an argument that is not known is other than a flag's value.
func hasUnknownFlag(args []tfeval.Value) bool {
	for i, arg := range args {
		if !arg.IsKnown() && (i == 0 || !strings.HasPrefix(args[i-1].Text(), "-")) {
			return true
		}
	}
	return false
}

// sourceIn returns how a module can write a setting of a provider.
func sourceIn(m *tfeval.Module, p *tfeval.Provider, v tfeval.Value, path ...string) string {
	block := p.Block
	for _, name := range path[:len(path)-1] {
		block = slices.Concat([]*tfconfig.Block{{}}, block.Nested(name))[len(block.Nested(name))]
	}
	if argument := block.Arguments[path[len(path)-1]]; p.Module == m && argument.Expr != nil && !p.Block.Has("for_each") && block.Type != "dynamic" {
		return string(argument.Source)
	}
	return quote(shown(v))
}

// extend adds items to the source of a list.
func extend(list, items string) string {
	inner, ok := strings.CutSuffix(list, "]")
	if !ok || !strings.HasPrefix(list, "[") || strings.HasPrefix(strings.TrimSpace(list[1:]), "for ") {
		return "concat(" + list + ", [" + items + "])"
	}
	if strings.HasSuffix(strings.TrimRight(inner, " \t"), "\n") {
		return strings.TrimRight(inner, ", \t\r\n") + ",\n" + items + ",\n]"
	}
	return strings.TrimRight(inner, ", ") + ", " + items + "]"
}
