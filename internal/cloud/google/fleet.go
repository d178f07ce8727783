package google

import (
	"context"
	"strings"

	projects "google.golang.org/api/cloudresourcemanager/v3"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
)

// withFleetNumber names the project in a cluster's membership by its number, as Connect
// Gateway needs. Most users need no gateway, so a failure is no error here: the
// membership stays as it is, and whoever asks for the gateway is refused.
func (c *Client) withFleetNumber(ctx context.Context, f cloud.Finding) cloud.Finding {
	path := strings.TrimPrefix(f.Access.Membership, "//gkehub.googleapis.com/")
	project, rest, isMember := strings.Cut(path, "/locations/")
	if !isMember || isNumber(strings.TrimPrefix(project, "projects/")) {
		return f
	}
	found, err := c.fleetProjects.Do(project, func() (*projects.Project, error) {
		return cloud.Call(ctx, c.Pool, func() (*projects.Project, error) {
			return c.crm.Projects.Get(project).Context(ctx).Do()
		})
	})
	if err == nil && "projects/"+cloud.Value(found).ProjectId == project {
		// A project's name is "projects/" and its number.
		f.Access.Membership = found.Name + "/locations/" + rest
	}
	return f
}

func isNumber(project string) bool { return strings.Trim(project, "0123456789") == "" }
