package tfeval_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
)

func TestFunctionsThatGoIntoNames(t *testing.T) {
	for expression, want := range map[string]string{
		`substr(md5("abc"), 0, 8)`:                           "90015098",
		`substr(sha1("abc"), 0, 8)`:                          "a9993e36",
		`substr(sha256("abc"), 0, 8)`:                        "ba7816bf",
		`substr(sha512("abc"), 0, 8)`:                        "ddaf35a1",
		`alltrue([true, "true"])`:                            "true",
		`alltrue([true, false])`:                             "false",
		`alltrue([])`:                                        "true",
		`anytrue([false, true])`:                             "true",
		`anytrue([])`:                                        "false",
		`sum([1, 2, "3"])`:                                   "6",
		`sum([])`:                                            "sum() fails here",
		`parseint("ff", 16)`:                                 "255",
		`chunklist(["a", "b", "c"], 2)[1][0]`:                "c",
		`join("-", setsubtract(["a", "b", "c"], ["b"]))`:     "a-c",
		`join("-", setintersection(["a", "b"], ["b", "c"]))`: "b",
	} {
		if got := describe(t, "", expression); got != want {
			t.Errorf("%s:\n got %s\nwant %s", expression, got, want)
		}
	}
}

func TestDataSourcesThatRepeatTheirProvider(t *testing.T) {
	const code = `
provider "aws" { region = "eu-north-1" }
provider "aws" { alias = "ambient" }
provider "google" { project = "shop" }
data "aws_region" "here" {}
data "aws_region" "other" { name = "us-west-2" }
data "aws_region" "ambient" { provider = aws.ambient }
data "google_client_config" "here" {}`
	for expression, want := range map[string]string{
		`data.aws_region.here.name`:              "eu-north-1 ",
		`data.aws_region.other.id`:               "data.aws_region.other has not been read",
		`data.aws_region.ambient.name`:           "data.aws_region.ambient has not been read",
		`data.google_client_config.here.project`: "shop ",
		`data.google_client_config.here.region`:  "data.google_client_config.here has not been read",
	} {
		if got := describe(t, code, expression); !strings.HasPrefix(got, want) {
			t.Errorf("%s:\n got %s\nwant %s", expression, got, want)
		}
	}
}

func TestLabelOutline(t *testing.T) {
	const code = `
module "team" {
  source     = "cloudposse/label/null"
  version    = "0.25.0"
  namespace  = "Acme"
  stage      = "prod"
  attributes = ["blue"]
}
module "it" {
  source  = "cloudposse/label/null"
  context = module.team.context
`
	const unknown = "module.it is not installed"
	for arguments, want := range map[string]string{
		``:                                  "acme-prod-blue",
		`name = "Web_Shop"`:                 "acme-prod-webshop-blue",
		`stage = "dev"`:                     "acme-dev-blue",
		`tenant = "retail"`:                 "acme-prod-blue",
		`attributes = ["a", "blue"]`:        "acme-prod-blue-a",
		`delimiter = ""`:                    "acmeprodblue",
		`label_order = ["stage", "name"]`:   "prod",
		`id_length_limit = 40`:              "acme-prod-blue",
		`id_length_limit = 8`:               unknown,
		`label_value_case = "upper"`:        unknown,
		`version = "0.16.0"`:                unknown,
		`version = "< 0.24.0"`:              unknown,
		`version = "~> 0.24"`:               "acme-prod-blue",
		`label_order = []`:                  "acme-prod-blue",
		`attributes = null`:                 "acme-prod-blue",
		`regex_replace_chars = "/[aeiou]/"`: "acm-prd-bl",
	} {
		if got := describe(t, code+arguments+"\n}", "module.it.id"); got != want {
			t.Errorf("%s:\n got %s\nwant %s", arguments, got, want)
		}
	}
}

func TestOldLabelOutlineDoesNotPassATenantOn(t *testing.T) {
	const code = `
module "old" {
  source  = "cloudposse/label/null"
  version = "0.24.1"
  context = { tenant = "retail", name = "shop" }
}
module "it" {
  source      = "cloudposse/label/null"
  context     = module.old.context
  label_order = ["tenant", "name"]
}`
	if got := describe(t, code, "module.it.id"); got != "module.old is not installed" {
		t.Errorf("got %s", got)
	}
}

func TestNamesOfOutlinedClusters(t *testing.T) {
	const cloudposse = "source = \"cloudposse/eks-cluster/aws\"\nversion = \"4.0.0\"\nname = \"shop\"\n"
	const blueprints = "source = \"github.com/aws-ia/terraform-aws-eks-blueprints?ref=v4.0.0\"\n"
	for arguments, want := range map[string]string{
		blueprints + `cluster_name = "shop"`:     "shop",
		blueprints + `tenant = "shop"`:           "",
		cloudposse:                               "shop-cluster",
		cloudposse + `attributes = ["blue"]`:     "shop-blue-cluster",
		cloudposse + `attributes = null`:         "shop-cluster",
		cloudposse + `cluster_attributes = []`:   "shop",
		cloudposse + `cluster_attributes = null`: "shop",
		cloudposse + `label_order = []`:          "shop-cluster",
	} {
		dir := t.TempDir()
		code := fstest.MapFS{"main.tf": {Data: []byte("module \"it\" {\n" + arguments + "\n}")}}
		root := tfeval.New(tfeval.Inputs{Code: tfconfig.NewTree(files.Mount{Dir: dir, FS: code}, dir, "")})
		if got := root.Clusters()[0].Place().Name; got != want {
			t.Errorf("%s:\n got %s\nwant %s", arguments, got, want)
		}
	}
}
