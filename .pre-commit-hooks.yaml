- id: tfctx-doctor
  name: kubectl tfctx doctor
  description: Find mis-wired kubernetes, helm and kubectl providers.
  entry: kubectl-tfctx doctor --recursive
  language: golang
  files: \.(tf|tofu|tfvars)(\.json)?$
  pass_filenames: false
