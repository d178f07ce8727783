package tfconfig

import "testing"

func TestBelow(t *testing.T) {
	for constraint, want := range map[string]bool{
		"": false, "2.17.0": true, "= 2.9": true, "~> 2.0": true, "~>3.0": false, ">= 2.0": false, ">= 2, < 3": true, "< 3.0.0": true,
		"< 3.1": false, "<= 3.0": false, "<= 2.17": true, "!= 2.5.0": false, "> 2.0, < 4": false, "3.1.2": false,
	} {
		if got := Below(constraint, 3); got != want {
			t.Errorf("%q: got %t", constraint, got)
		}
	}
}
