package readonly

import (
	"slices"
	"strings"
)

// target is what a path names. Its resource is empty for a path such as /version.
type target struct {
	group     string
	namespace string
	resource  string
	name      string
	// subresource is all that follows the name.
	subresource string
	// tunnel is the word, such as "exec", by which the path leads into a pod, a service or a node.
	tunnel string
}

// parseTarget reads a plain path by position, as the API server does.
// So a pod or a namespace may well be called "proxy".
func parseTarget(path string) target {
	var t target
	parts := strings.Split(strings.Trim(path, "/"), "/")
	switch {
	case parts[0] == "api" && len(parts) > 2:
		parts = parts[2:]
	case parts[0] == "apis" && len(parts) > 3:
		t.group = parts[1]
		parts = parts[3:]
	case parts[0] == "openapi":
		return t
	default:
		// A gateway may have a whole API under such a path, so no position is safe.
		t.tunnel = firstTunnel(parts)
		return t
	}

	// Old servers have two verbs that stand before the resource.
	if parts[0] == "proxy" {
		t.tunnel = "proxy"
		return t
	}
	if parts[0] == "watch" && len(parts) > 1 {
		parts = parts[1:]
	}
	isInNamespace := parts[0] == "namespaces" && len(parts) > 2 && parts[2] != "status" && parts[2] != "finalize"
	if isInNamespace {
		t.namespace = parts[1]
		parts = parts[2:]
	}
	t.resource = parts[0]
	if len(parts) > 1 {
		t.name = parts[1]
		t.subresource = strings.Join(parts[2:], "/")
		t.tunnel = firstTunnel(parts[2:])
	}
	return t
}

func firstTunnel(parts []string) string {
	for _, part := range parts {
		word := strings.ToLower(part)
		if slices.Contains([]string{"exec", "attach", "portforward", "proxy"}, word) {
			return word
		}
	}
	return ""
}

// isReview reports whether a POST here asks about a user's identity or rights, and stores nothing.
func (t target) isReview() bool {
	if t.name != "" {
		return false
	}
	switch t.group + "/" + t.resource {
	case "authorization.k8s.io/localsubjectaccessreviews":
		return t.namespace != ""
	case "authorization.k8s.io/selfsubjectaccessreviews",
		"authorization.k8s.io/selfsubjectrulesreviews",
		"authorization.k8s.io/subjectaccessreviews",
		"authentication.k8s.io/selfsubjectreviews",
		"authentication.k8s.io/tokenreviews":
		return t.namespace == ""
	default:
		return false
	}
}

// honoursDryRun reports whether the target is an object, or one of Kubernetes' own
// subresources. An extension's subresource may be an action that ignores the option.
func (t target) honoursDryRun() bool {
	known := []string{"", "status", "scale", "eviction", "resize", "ephemeralcontainers", "approval", "finalize"}
	return t.resource != "" && slices.Contains(known, t.subresource)
}
