package cli

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

func (a *app) versionCommand() *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:     "version",
		Short:   "Print the version",
		Example: examples("", "version"),
		Args:    arguments(0, 0, "no argument"),
		RunE: func(*cobra.Command, []string) error {
			v := struct {
				Version  string `json:"version"`
				Go       string `json:"go"`
				Platform string `json:"platform"`
			}{a.versionString(), runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH}
			if format == formatJSON {
				return printJSON(a.Out, v)
			}
			return a.printLines(fmt.Sprintf("kubectl-tfctx %s (%s, %s)", v.Version, v.Go, v.Platform))
		},
	}
	outputFlag(cmd, &format)
	return cmd
}

// versionString is the release's version, else the one that go install recorded.
func (a *app) versionString() string {
	if a.version != "" {
		return a.version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "development"
}
