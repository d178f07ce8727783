package platform

import (
	"slices"

	"k8s.io/client-go/tools/clientcmd/api"
)

// recogniseWrapped finds a login command among the arguments of another program. It looks
// from the end, because a wrapper's own argument, such as a profile, may be called "aws".
func recogniseWrapped(exec *api.ExecConfig) (Recognised, bool) {
	if exec == nil {
		return Recognised{}, false
	}
	// What follows one of these is a value or a script, and not a program with its arguments.
	takesValue := []string{"--profile", "--exec", "-c"}
	for i, arg := range slices.Backward(exec.Args) {
		if i > 0 && slices.Contains(takesValue, exec.Args[i-1]) {
			continue
		}
		r, ok := recogniseBare(&api.ExecConfig{Command: arg, Args: exec.Args[i+1:], Env: exec.Env})
		if ok {
			r.Wrapper = slices.Concat([]string{exec.Command}, exec.Args[:i])
			return r, true
		}
	}
	return Recognised{}, false
}
