//go:build e2e

package e2e

import (
	"fmt"
	"testing"
)

// writeUnits makes a repository in which every fifth unit makes a cluster, and four others deploy into it.
func (u user) writeUnits(n int) {
	u.unpack("terragrunt/bench.txtar")
	u.run("git init --quiet")
	const include = "include %q {\n  path = find_in_parent_folders(\"%[1]s.hcl\")\n}\n"
	for i := range n / 5 {
		team := fmt.Sprint("live/team-", i)
		u.write(team+"/team.hcl", fmt.Sprintf("locals {\n  name = \"team-%d\"\n}\n", i))
		u.write(team+"/cluster/terragrunt.hcl", fmt.Sprintf(include, "root")+fmt.Sprintf(include, "cluster"))
		for app := range 4 {
			u.write(fmt.Sprintf("%s/app-%d/terragrunt.hcl", team, app), fmt.Sprintf(include, "root")+fmt.Sprintf(include, "app"))
		}
	}
}

// mapSummary is the last line of a map of those units, if it leaves nothing unknown.
func mapSummary(units int) string { return fmt.Sprintf("\n%d clusters in %d stacks\n", units/5, units) }

func BenchmarkMap(b *testing.B) {
	u := newUser(b).withTerragrunt().in("repo")
	u.writeUnits(50)
	u = u.in("repo/live")
	r := newRace(b)
	for range 7 {
		// Each starts from a fresh clone.
		u.run("find . -name .terragrunt-cache -prune -exec rm -r {} +")
		r.run("map", u, mapSummary(50), ours, "map")
		r.run("render", u, "team-9", "terragrunt", "render", "--all", "--json")
	}
	r.report("render/map")
}

// BenchmarkMapScale has ten times as many units, which may take twelve times as long.
func BenchmarkMapScale(b *testing.B) {
	u := newUser(b)
	sizes := []int{100, 1000}
	for _, n := range sizes {
		u.in(fmt.Sprint(n)).writeUnits(n)
	}
	r := newRace(b)
	for range 7 {
		for _, n := range sizes {
			r.run(fmt.Sprint(n), u.in(fmt.Sprint(n, "/live")), mapSummary(n), ours, "map")
		}
	}
	r.report("1000/100")
}
