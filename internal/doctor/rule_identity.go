package doctor

import (
	"fmt"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
)

func identityMismatch(p *wiring.Provider) []Finding {
	login, isKnown := knownEKSLogin(p)
	if !isKnown {
		return nil
	}
	aws := awsProviderOf(p)
	profile, role := aws.AWSLogin()

	var lacks, flags []string
	if lacksProfile(p, login, profile) {
		lacks = append(lacks, "profile")
		flags = append(flags, `"--profile"`, profileOf(aws).sourceIn(p.Module))
	}
	// Another profile than the aws provider's may assume the role by itself.
	hasOtherProfile := login.AWSProfile != "" && login.AWSProfile != profile.Text()
	if role.IsSet() && login.AWSRoleARN == "" && !hasOtherProfile {
		lacks = append(lacks, "role")
		flags = append(flags, `"--role-arn"`, roleOf(aws).sourceIn(p.Module))
	}
	if len(lacks) == 0 {
		return nil
	}
	f := Finding{
		Severity:  Warning,
		at:        placeOf(p, wiring.Exec),
		Message:   fmt.Sprintf("The provider %s has a %s that the login of %s lacks, so the two are different users.", aws.Address, problem.All(lacks), p.Address),
		Terraform: unauthorized,
		Advice:    "Give the login the same.",
	}
	f.offer(p, whyAWSLoginIsNotCopied(aws, p.Module), func(code providerCode) bool {
		block := code.find(wiring.Exec)
		if !block.isEditable() || block.find("args") == nil {
			return false
		}
		block.set("args", appendToList(block.find("args").value, strings.Join(flags, ", ")))
		return true
	})
	f.caution("it now logs in as the provider " + aws.Address + " does, and has that user's access")
	return []Finding{f}
}

// knownEKSLogin returns who the provider's login command is. It returns false
// unless that is aws or our own login with no wrapper, and nothing unknown can add a flag to it.
func knownEKSLogin(p *wiring.Provider) (platform.Options, bool) {
	login, isRecognised := p.Login()
	if !isRecognised || login.Platform != cluster.EKS || len(login.Wrapper) > 0 {
		return platform.Options{}, false
	}
	block := p.Given(wiring.Exec)
	takesAWSFlags := block.Get("command").Text() == "aws" || login.Options.Builtin
	return login.Options, takesAWSFlags && block.Get("env").IsKnown() && !hasUnknownFlag(block.Get("args").Items())
}

// hasUnknownFlag reports whether an argument that is not known is other than a flag's value.
func hasUnknownFlag(args []tfeval.Value) bool {
	for i, arg := range args {
		followsFlag := i > 0 && strings.HasPrefix(args[i-1].Text(), "-")
		if !arg.IsKnown() && !followsFlag {
			return true
		}
	}
	return false
}

// awsProviderOf returns the aws provider that reads or makes a provider's cluster, or nil.
func awsProviderOf(p *wiring.Provider) *tfeval.Provider {
	if p.Cluster.Resource != nil {
		return p.Cluster.Resource.Provider()
	}
	// A host that comes from no resource may be in another account altogether.
	if len(p.Given(wiring.Host).Origins) == 0 {
		return nil
	}
	return p.Module.Default("aws")
}

// lacksProfile reports whether the login would not come by the aws provider's profile in any way.
func lacksProfile(p *wiring.Provider, login platform.Options, profile tfeval.Value) bool {
	hasOwnKeys := !p.Given(wiring.Exec).Get("env").Get("AWS_ACCESS_KEY_ID").IsNull()
	if !profile.IsSet() || login.AWSProfile != "" || hasOwnKeys {
		return false
	}
	name := profile.Text()
	isInEnvironment := name != "" && name == p.Wiring.Stack.Environment().Get("AWS_PROFILE")
	return !isInEnvironment && name != "default"
}
