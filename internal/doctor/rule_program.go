package doctor

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/wiring"
)

func loginProgram(p *wiring.Provider) []Finding {
	login, isRun := loginCommandOf(p)
	if !isRun {
		return nil
	}
	command := p.Given(wiring.Exec).Get("command")
	program := command.Text()
	hasFolder := strings.ContainsAny(program, `/\`)
	f := Finding{
		Severity:  Note,
		at:        placeOf(p, wiring.Exec),
		Terraform: "getting credentials: exec: executable " + wiring.Printable(command) + " not found",
	}

	// A program that is in the checkout is uploaded with it.
	isInCheckout := hasFolder && !filepath.IsAbs(program) || strings.HasPrefix(program, filepath.ToSlash(p.Wiring.Stack.Checkout())+"/")
	if p.Wiring.IsRunRemotely() && login.isOwnScript() {
		// Every worker has a shell.
		return nil
	}
	if p.Wiring.IsRunRemotely() && !isInCheckout {
		f.Severity = Warning
		f.Message = fmt.Sprintf("%s logs in by running %s, which the workers of the root's backend may not have.", p.Address, wiring.Printable(command))
		f.Advice = "Unless the workspace runs locally or on an agent that has it, log in with a token, as hcl --token prints."
		f.offerToken(p)
		return []Finding{f}
	}

	if hasFolder {
		program = p.Wiring.Root.Path(program)
	}
	if _, err := exec.LookPath(program); err == nil {
		return nil
	}
	f.Message = fmt.Sprintf("%s logs in by running %s, which is not on PATH here.", p.Address, wiring.Printable(command))
	if hasFolder {
		f.Message = fmt.Sprintf("%s logs in by running %s, which is no program here.", p.Address, wiring.Printable(command))
	}
	f.Advice = "Install it wherever Terraform runs. For EKS, AKS and GKE, hcl --auth builtin needs only kubectl-tfctx."
	return []Finding{f}
}
