package backend

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
)

// hcpToken looks where Terraform does: in TF_TOKEN_ variables, the CLI's
// configuration, and its credentials helper.
func hcpToken(ctx context.Context, host string) (token string, err error) {
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		if name, ok := strings.CutPrefix(name, "TF_TOKEN_"); ok && value != "" && strings.EqualFold(strings.NewReplacer("__", "-", "_", ".").Replace(name), host) {
			return value, nil
		}
	}
	var helpers hcl.Blocks
	for _, path := range cliFiles() {
		body, _ := tfconfig.Parse(files.Disk{}, path) // the format is looser than HCL 2, and most of these files are absent
		for _, block := range tfconfig.BlocksIn(body, "credentials", "host") {
			if strings.EqualFold(block.Labels[0], host) {
				token = tfconfig.Literal(block.Body, "token")
			}
		}
		helpers = append(helpers, tfconfig.BlocksIn(body, "credentials_helper", "name")...)
	}
	if token != "" || len(helpers) == 0 {
		return token, nil
	}
	return askHelper(ctx, helpers[len(helpers)-1], host)
}

// cliHome returns the folder of Terraform's settings, and the main file.
func cliHome() (folder, file string) {
	if runtime.GOOS == "windows" && filepath.IsAbs(os.Getenv("APPDATA")) {
		return filepath.Join(os.Getenv("APPDATA"), "terraform.d"), filepath.Join(os.Getenv("APPDATA"), "terraform.rc")
	}
	return filepath.Join(home(), ".terraform.d"), filepath.Join(home(), ".terraformrc")
}

// cliFiles are in rising priority. One that the environment names hides the rest.
func cliFiles() []string {
	if path := firstEnv("TF_CLI_CONFIG_FILE", "TERRAFORM_CONFIG"); path != "" {
		return []string{path}
	}
	folder, file := cliHome()
	files := []string{strings.NewReplacer("terraformrc", "tofurc", "terraform.rc", "tofu.rc").Replace(file), file}
	folders := []string{folder}
	if xdg := os.Getenv("XDG_CONFIG_HOME"); filepath.IsAbs(xdg) {
		files = slices.Insert(files, 0, filepath.Join(xdg, "opentofu", "tofurc"))
		folders = []string{filepath.Join(xdg, "opentofu"), folder}
	}
	for _, folder := range folders {
		for _, pattern := range []string{"*.tfrc", "*.tfrc.json"} {
			matches, _ := filepath.Glob(filepath.Join(folder, pattern))
			files = append(files, matches...)
		}
	}
	return files
}

func askHelper(ctx context.Context, helper *hcl.Block, host string) (string, error) {
	folder, _ := cliHome()
	name := "terraform-credentials-" + helper.Labels[0]
	var programs []string
	for _, platform := range []string{"", runtime.GOOS + "_" + runtime.GOARCH} {
		matches, _ := filepath.Glob(filepath.Join(folder, "plugins", platform, name+"*"))
		programs = append(programs, matches...)
	}
	if len(programs) == 0 {
		return "", problem.New("%s is not installed", name).Try("put it in " + filepath.Join(folder, "plugins"))
	}
	c := newConfig("")
	c.setBody("", helper.Body, fromUser)
	var args []string
	for _, arg := range c.list("args") {
		args = append(args, arg.text)
	}
	cmd := exec.CommandContext(ctx, programs[0], append(args, "get", host)...)
	cmd.WaitDelay = time.Second
	var reply struct{ Token string }
	if out, err := cloud.Output(ctx, cmd); err != nil || json.Unmarshal(out, &reply) != nil {
		return "", problem.New("%s gave no token for %s", name, host).Run("terraform login %s", host)
	}
	return reply.Token, nil
}
