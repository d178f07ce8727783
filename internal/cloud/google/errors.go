package google

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"regexp"
	"strings"

	"google.golang.org/api/googleapi"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

// isNotFound reports whether an error is a 404, from whomever.
func isNotFound(err error) bool {
	refusal, ok := errors.AsType[*googleapi.Error](err)
	return ok && refusal.Code == http.StatusNotFound
}

// saysClusterIsGone reports whether an error is GKE's own 404, which gives the cluster's
// resource name. A gateway's gives nothing, or the URL's path, which starts otherwise.
func saysClusterIsGone(err error, name string) bool {
	refusal, ok := errors.AsType[*googleapi.Error](err)
	if !ok || refusal.Code != http.StatusNotFound {
		return false
	}
	resourceName := regexp.MustCompile(`(?:^|[ "'])projects/[^/ ]+/(?:locations|zones)/[^/ ]+/clusters/([\w-]+)`)
	match := resourceName.FindStringSubmatch(refusal.Message)
	return match != nil && match[1] == name
}

// disabledIn returns the project, as "projects/N", in which an error says that the API is off.
func disabledIn(err error) string {
	var reply struct {
		Error struct {
			Details []struct {
				Reason   string
				Metadata struct{ Consumer string }
			}
		}
	}
	if refusal, ok := errors.AsType[*googleapi.Error](err); ok && json.Unmarshal([]byte(refusal.Body), &reply) == nil {
		for _, detail := range reply.Error.Details {
			if detail.Reason == "SERVICE_DISABLED" {
				return detail.Metadata.Consumer
			}
		}
	}
	return ""
}

// explain gives the failure of a call its remedy.
func explain(err error, permission string) error {
	refusal, ok := errors.AsType[*googleapi.Error](err)
	switch {
	case err == nil:
		return nil
	case problem.Remedy(err) != nil:
		return cloud.Brief(err)
	case !ok:
		return problem.New("%w", cloud.Brief(err)).Try("try again; if it lasts, check the network and gcloud's endpoint overrides")
	}
	e := problem.New("%d %.300s", refusal.Code, cmp.Or(refusal.Message, http.StatusText(refusal.Code)))
	switch {
	case refusal.Code == http.StatusUnauthorized:
		return e.Run("gcloud auth login")
	case disabledIn(err) != "":
		service := "container"
		if strings.HasPrefix(permission, "resourcemanager") {
			service = "cloudresourcemanager"
		}
		return e.Run("gcloud services enable %s.googleapis.com --project %s", service, plain.Shell(strings.TrimPrefix(disabledIn(err), "projects/")))
	case refusal.Code == http.StatusForbidden:
		return e.Try("it takes " + permission)
	default:
		return e.Try("try again")
	}
}
