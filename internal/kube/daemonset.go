package kube

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

type requirement struct {
	Key, Operator string
	Values        []string
}

func (r requirement) String() string {
	if r.Operator == "In" && len(r.Values) == 1 {
		return r.Key + "=" + r.Values[0]
	}
	return strings.TrimSuffix(fmt.Sprintf("%s %s (%s)", r.Key, r.Operator, strings.Join(r.Values, ",")), " ()")
}

func (r requirement) isMet(node metadata) bool {
	value, has := node.Labels[r.Key]
	if r.Key == "metadata.name" {
		value = node.Name
		has = true
	}
	have, err := strconv.Atoi(value)
	bound, _ := strconv.Atoi(strings.Join(r.Values, ""))
	return map[string]bool{
		"In": has && slices.Contains(r.Values, value), "NotIn": !has || !slices.Contains(r.Values, value),
		"Exists": has, "DoesNotExist": !has, "Gt": err == nil && have > bound, "Lt": err == nil && have < bound,
	}[r.Operator]
}

type daemonSet struct {
	Spec struct {
		Template struct {
			Spec struct {
				NodeSelector map[string]string
				Affinity     struct {
					NodeAffinity struct {
						Required struct {
							Terms []struct{ MatchExpressions, MatchFields []requirement } `json:"nodeSelectorTerms"`
						} `json:"requiredDuringSchedulingIgnoredDuringExecution"`
					}
				}
			}
		}
	}
}

// alternatives returns sets of requirements, of which a node has to meet one.
func (d daemonSet) alternatives() (all [][]requirement) {
	pod := d.Spec.Template.Spec
	var selector []requirement
	for _, key := range slices.Sorted(maps.Keys(pod.NodeSelector)) {
		selector = append(selector, requirement{key, "In", []string{pod.NodeSelector[key]}})
	}
	for _, term := range pod.Affinity.NodeAffinity.Required.Terms {
		all = append(all, slices.Concat(selector, term.MatchExpressions, term.MatchFields))
	}
	if len(all) == 0 {
		return [][]requirement{selector}
	}
	return all
}

// UnmatchedSelectors returns, for each DaemonSet that no node's labels fit, what it asks
// for. That takes its spec; of the nodes, it takes only metadata.
func (c *Client) UnmatchedSelectors(ctx context.Context, refs []Ref) (map[Ref]string, error) {
	nodes, err := c.list(ctx, "/api/v1/nodes", url.Values{})
	if err != nil {
		return nil, err
	}
	unmatched := map[Ref]string{}
	for _, ref := range refs {
		d, err := ask[daemonSet](ctx, c, "/apis/apps/v1/namespaces/"+url.PathEscape(cmp.Or(ref.Namespace, "default"))+"/daemonsets/"+url.PathEscape(ref.Name), asJSON, "")
		if err != nil {
			return unmatched, err
		}
		var wishes []string
		fits := false
		for _, all := range d.alternatives() {
			fits = fits || slices.ContainsFunc(nodes, func(node metadata) bool {
				return !slices.ContainsFunc(all, func(r requirement) bool { return !r.isMet(node) })
			})
			var words []string
			for _, r := range all {
				words = append(words, r.String())
			}
			wishes = append(wishes, cmp.Or(strings.Join(words, ", "), "any node"))
		}
		if !fits {
			unmatched[ref] = strings.Join(wishes, "; or ")
		}
	}
	return unmatched, nil
}
