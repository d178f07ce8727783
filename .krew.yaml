# A template for krew-release-bot. "make dist" fills it in for a local archive.
apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: tfctx
spec:
  version: {{ .TagName }}
  homepage: https://github.com/tfctx/kubectl-tfctx
  shortDescription: Get contexts from Terraform, and guard applies
  description: |
    Reads Terraform state and writes one named kubeconfig context for each EKS,
    AKS, GKE or other cluster in it. Shows which cluster each Terraform provider
    reaches, and stops an apply that would go to the wrong one. Switches between
    contexts and namespaces, and pins a terminal or a command to one cluster.
  caveats: |
    For Tab completion of "kubectl tfctx", run once (it survives upgrades):
      kubectl tfctx completion install

    Contexts log in through your cloud's own program: aws for EKS, kubelogin for
    AKS with Entra ID, gke-gcloud-auth-plugin for GKE.
  platforms:
  - selector:
      matchLabels:
        os: linux
        arch: amd64
    {{addURIAndSha "https://github.com/tfctx/kubectl-tfctx/releases/download/{{ .TagName }}/kubectl-tfctx_{{ .TagName }}_linux_amd64.tar.gz" .TagName }}
    bin: kubectl-tfctx
  - selector:
      matchLabels:
        os: linux
        arch: arm64
    {{addURIAndSha "https://github.com/tfctx/kubectl-tfctx/releases/download/{{ .TagName }}/kubectl-tfctx_{{ .TagName }}_linux_arm64.tar.gz" .TagName }}
    bin: kubectl-tfctx
  - selector:
      matchLabels:
        os: darwin
        arch: amd64
    {{addURIAndSha "https://github.com/tfctx/kubectl-tfctx/releases/download/{{ .TagName }}/kubectl-tfctx_{{ .TagName }}_darwin_amd64.tar.gz" .TagName }}
    bin: kubectl-tfctx
  - selector:
      matchLabels:
        os: darwin
        arch: arm64
    {{addURIAndSha "https://github.com/tfctx/kubectl-tfctx/releases/download/{{ .TagName }}/kubectl-tfctx_{{ .TagName }}_darwin_arm64.tar.gz" .TagName }}
    bin: kubectl-tfctx
  - selector:
      matchLabels:
        os: windows
        arch: amd64
    {{addURIAndSha "https://github.com/tfctx/kubectl-tfctx/releases/download/{{ .TagName }}/kubectl-tfctx_{{ .TagName }}_windows_amd64.zip" .TagName }}
    bin: kubectl-tfctx.exe
  - selector:
      matchLabels:
        os: windows
        arch: arm64
    {{addURIAndSha "https://github.com/tfctx/kubectl-tfctx/releases/download/{{ .TagName }}/kubectl-tfctx_{{ .TagName }}_windows_arm64.zip" .TagName }}
    bin: kubectl-tfctx.exe
