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

func TestVersionsOfACall(t *testing.T) {
	type limits struct{ isBelow19, isFrom19 bool }
	for arguments, want := range map[string]limits{
		``:                                  {},
		`version = ">= 17"`:                 {},
		`version = "~> 17"`:                 {},
		`version = ">= 18.0, < 20"`:         {},
		`version = "!= 19.0.0"`:             {},
		`version = "<= 20.1"`:               {},
		`source = "git::x?ref=main"`:        {},
		`source = "git::x?ref=1234567"`:     {},
		`version = "~> 18.0"`:               {isBelow19: true},
		`version = "< v19"`:                 {isBelow19: true},
		`source = "git::x?ref=v17.1.0&a=b"`: {isBelow19: true},
		`version = "19.0.4"`:                {isFrom19: true},
		`version = "~> 20"`:                 {isFrom19: true},
		`source = "git::x?ref=v20.8.0"`:     {isFrom19: true},
	} {
		m, err := FromText([]byte(`module "m" { `+arguments+` }`), "main.tf")
		if err != nil {
			t.Fatal(err)
		}
		call := m.Named["module.m"]
		if got := (limits{CallsBelow(call, 19), CallsFrom(call, 19)}); got != want {
			t.Errorf("%s: got %+v", arguments, got)
		}
	}
}
