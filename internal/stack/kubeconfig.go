package stack

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/verbose"
)

// Kubeconfig is some kubeconfig files as a provider would read them. The stacks
// of one run share it, so it must not be changed.
type Kubeconfig struct {
	// Config is the files merged. Each entry knows the file that it is from.
	Config *api.Config
	// ContextNames are those in Config, for suggesting one.
	ContextNames problem.Names
	// Unreadable has the paths that are missing, or hold no kubeconfig.
	Unreadable []string
}

// Kubeconfig reads files of the stack's environment. One run parses them once,
// however many providers name them.
func (s *Stack) Kubeconfig(paths []string) Kubeconfig {
	// What cannot be read is a part of the result, and no error.
	merged, _ := s.opener.kubeconfigs.Do(strings.Join(paths, "\x00"), func() (Kubeconfig, error) {
		return s.Environment().mergeKubeconfigs(s.opener.Log, paths), nil
	})
	return merged
}

func (e Environment) mergeKubeconfigs(log *verbose.Log, paths []string) Kubeconfig {
	merged := Kubeconfig{Config: api.NewConfig()}
	// As for kubectl, the first file to define a name wins.
	for _, path := range slices.Backward(paths) {
		started := time.Now()
		config, err := e.readKubeconfig(path)
		if err != nil {
			merged.Unreadable = append(merged.Unreadable, path)
			continue
		}
		// A path that leads to no kubeconfig is not logged, since it may be any value of the code's.
		log.Record(verbose.Kubeconfig, started, path, "read for a provider")
		maps.Copy(merged.Config.Clusters, config.Clusters)
		maps.Copy(merged.Config.AuthInfos, config.AuthInfos)
		maps.Copy(merged.Config.Contexts, config.Contexts)
		merged.Config.CurrentContext = cmp.Or(config.CurrentContext, merged.Config.CurrentContext)
	}
	merged.ContextNames = problem.NewNames(slices.Collect(maps.Keys(merged.Config.Contexts)))
	return merged
}

func (e Environment) readKubeconfig(path string) (*api.Config, error) {
	text, err := e.Files.ReadText(path)
	if err != nil {
		return nil, err
	}
	config, err := clientcmd.Load(text)
	if err != nil {
		return nil, err
	}
	for _, entry := range config.Clusters {
		entry.LocationOfOrigin = path
	}
	for _, entry := range config.AuthInfos {
		entry.LocationOfOrigin = path
	}
	return config, nil
}
