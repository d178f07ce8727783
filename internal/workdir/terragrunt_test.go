package workdir

import (
	"slices"
	"testing"
)

func TestAWindowsUnitHasACacheNameForEachTerragrunt(t *testing.T) {
	const withBackslashes, withSlashes = "-EvkvasloTyq9t0OsZDeo2suWFM", "AQ0bCCDxHLQ7Wok4GGEUIk6C4IE"
	got := cacheNames(`C:\live\prod`, `C:\live\prod`)
	if len(got) != 2 || !slices.Contains(got, withBackslashes) || !slices.Contains(got, withSlashes) {
		t.Errorf("got %q, want %s and %s", got, withBackslashes, withSlashes)
	}
}
