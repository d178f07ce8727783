package cli

import (
	"net/url"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/doctor"
)

const formatSARIF = "sarif"

// These types are as much of SARIF 2.1.0 as code scanning needs.

type sarifLog struct {
	Schema  string     `json:"$schema"`
	Version string     `json:"version"`
	Runs    []sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver struct {
			Name    string      `json:"name"`
			Version string      `json:"version"`
			Rules   []sarifRule `json:"rules"`
		} `json:"driver"`
	} `json:"tool"`
	ColumnKind string        `json:"columnKind"`
	Results    []sarifResult `json:"results"`
}

type sarifText struct {
	Text string `json:"text"`
}

type sarifRule struct {
	ID      string    `json:"id"`
	Summary sarifText `json:"shortDescription"`
}

type sarifResult struct {
	Rule      string          `json:"ruleId"`
	Level     doctor.Severity `json:"level"`
	Message   sarifText       `json:"message"`
	Locations [1]struct {
		Physical struct {
			Artifact sarifArtifact `json:"artifactLocation"`
			Region   struct {
				Line int `json:"startLine"`
			} `json:"region"`
		} `json:"physicalLocation"`
	} `json:"locations"`
	Fixes []sarifFix `json:"fixes,omitempty"`
}

type sarifArtifact struct {
	URI string `json:"uri"`
}

func sarifArtifactOf(file string) sarifArtifact {
	// Code scanning wants paths from the top of the checkout, where it runs.
	path, isInside := pathInCheckout(file, ".")
	uri := url.URL{Path: path}
	if !isInside {
		uri.Scheme = "file"
	}
	return sarifArtifact{URI: uri.String()}
}

func newSARIF(rules []doctor.Rule, findings []doctor.Finding, version string) sarifLog {
	run := sarifRun{ColumnKind: "unicodeCodePoints", Results: []sarifResult{}}
	driver := &run.Tool.Driver
	driver.Name = "kubectl-tfctx"
	driver.Version = version
	for _, rule := range rules {
		driver.Rules = append(driver.Rules, sarifRule{rule.Name, sarifText{rule.Summary}})
	}
	for _, f := range findings {
		text := messageWithStacks(f)
		if f.Terraform != "" {
			text += "\nIn Terraform: " + f.Terraform
		}
		result := sarifResult{Rule: f.Rule, Level: f.Severity, Message: sarifText{strings.TrimSpace(text + "\n" + f.Advice + "\n\n" + f.Fix)}}
		result.Fixes = sarifFixesOf(f)
		at := &result.Locations[0].Physical
		at.Artifact = sarifArtifactOf(f.File)
		at.Region.Line = f.Line
		run.Results = append(run.Results, result)
	}
	return sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}}
}
