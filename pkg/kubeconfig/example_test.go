package kubeconfig_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/pkg/kubeconfig"
)

func ExampleStore_Update() {
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "config")
	_ = os.WriteFile(path, []byte("contexts:\n# Ask before you touch this.\n- name: prod\n  context:\n    cluster: prod\n"), 0o600)

	store := kubeconfig.Store{Paths: []string{path}}
	_, err := store.Update(context.Background(), "set a namespace", func(c *api.Config) error {
		c.Contexts["prod"].Namespace = "shop"
		return nil
	})

	text, _ := os.ReadFile(path)
	fmt.Printf("%s%v\n", text, err)
	// Output:
	// contexts:
	// # Ask before you touch this.
	// - name: prod
	//   context:
	//     cluster: prod
	//     namespace: shop
	// <nil>
}
