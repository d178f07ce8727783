package wiring

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
)

var (
	errUnknownCommand = errors.New("a part of its login command is not known")
	errForeignCommand = errors.New("its login command is not one that tfctx writes, and so is not run")
)

// rebuildLogin returns a command that does what a given one does, and is made of
// the words of one of our templates alone. It fails if the given one has any other.
func rebuildLogin(given *api.ExecConfig, server string) (*api.ExecConfig, error) {
	isUnknown := func(v api.ExecEnvVar) bool { return v.Value == unknownWord }
	if slices.Contains(given.Args, unknownWord) || slices.ContainsFunc(given.Env, isUnknown) {
		return nil, errUnknownCommand
	}
	login, isRecognised := platform.Recognise(given)
	// A wrapper and a Google account are for the user alone to choose.
	choosesGoogleAccount := login.Options.GCPAccount != "" || login.Options.GCPImpersonate != ""
	if !isRecognised || len(login.Wrapper) > 0 || choosesGoogleAccount {
		return nil, errForeignCommand
	}
	s := cluster.Sighting{Identity: login.Identity, Access: login.Access, Endpoints: cluster.Endpoints{Default: server}}
	// The template needs a region. If the given command has none, that is left out again below.
	s.Region = cmp.Or(s.Region, "us-east-1")
	user, err := platform.Login(s, login.Options)
	if err != nil || user.Exec == nil || user.Exec.Command != given.Command {
		return nil, errForeignCommand
	}

	rebuilt := user.Exec
	template := argumentsOf(rebuilt.Args)
	rebuilt.APIVersion = given.APIVersion
	rebuilt.Args = nil
	for _, a := range argumentsOf(given.Args) {
		i := slices.Index(template, a)
		if i < 0 {
			return nil, errForeignCommand
		}
		rebuilt.Args = append(rebuilt.Args, template[i].words()...)
	}
	// These are the variables that stand for a flag. They stay variables, since keys in the environment beat them.
	flagOf := map[string]string{"AWS_PROFILE": "--profile", "AWS_REGION": "--region", "AWS_DEFAULT_REGION": "--region"}
	for _, v := range given.Env {
		if flagOf[v.Name] == "" || !slices.Contains(template, argument{flag: flagOf[v.Name], value: v.Value}) {
			return nil, errForeignCommand
		}
		rebuilt.Env = append(rebuilt.Env, v)
	}
	return rebuilt, nil
}

// IsSameCommand reports whether two logins run one program with the same arguments
// and variables, however the flags are spelled. The second may be nil.
func IsSameCommand(a, b *api.ExecConfig) bool {
	if b == nil || a.Command != b.Command || !slices.Equal(argumentsOf(a.Args), argumentsOf(b.Args)) {
		return false
	}
	byName := func(x, y api.ExecEnvVar) int { return cmp.Compare(x.Name, y.Name) }
	return slices.Equal(slices.SortedFunc(slices.Values(a.Env), byName), slices.SortedFunc(slices.Values(b.Env), byName))
}

// argument is a flag with its value, or a word that has no flag.
type argument struct{ flag, value string }

func (a argument) words() []string {
	if a.flag == "" {
		return []string{a.value}
	}
	return []string{a.flag, a.value}
}

// argumentsOf pairs each flag with a value, as every flag of our templates has one.
func argumentsOf(words []string) []argument {
	longForms := map[string]string{"-l": "--login", "-t": "--tenant-id", "-e": "--environment", "--role": "--role-arn"}
	var all []argument
	for i := 0; i < len(words); i++ {
		if !strings.HasPrefix(words[i], "-") {
			all = append(all, argument{value: words[i]})
			continue
		}
		flag, value, isJoined := strings.Cut(words[i], "=")
		if !isJoined && i+1 < len(words) {
			i++
			value = words[i]
		}
		all = append(all, argument{flag: cmp.Or(longForms[flag], flag), value: value})
	}
	return all
}
