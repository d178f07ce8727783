package wiring

// This file has the rows of the GitOps providers, for the table in providers.go.

// flux has most of the kubernetes provider's arguments, and only two of its variables.
func flux() Spec {
	arguments := kubernetesArguments()
	delete(arguments, TLSServerName)
	delete(arguments, LoadKubeconfig)
	for setting, argument := range arguments {
		arguments[setting] = Argument{Name: argument.Name}
	}
	// The variable fills this argument, and so beats a config_paths in the block.
	arguments[KubeconfigPath] = Argument{Name: "config_path", Variable: "KUBE_CONFIG_PATH"}

	const isOld = "is outside its kubernetes argument, as only early versions of flux have it"
	return Spec{
		Type:       "flux",
		Publishers: []string{"fluxcd"},
		Modes: []Mode{
			{Name: "host", IsText: true, Route: Untold, Reason: isOld},
			{Name: "config_path", IsText: true, Route: Untold, Reason: isOld},
		},
		Nested:                 "kubernetes",
		NestedIsObject:         true,
		VariablesNeedNested:    true,
		Arguments:              arguments,
		KubeconfigListVariable: "KUBE_CONFIG_PATHS",
		SortsKubeconfigPaths:   true,
		OfflineTypes:           []string{"flux_install", "flux_sync"},
		MayBeLeftEmpty:         true,
		Companion:              "kubernetes",
		NoHostError:            "invalid configuration: no configuration has been provided",
		NoSettingsError:        "Missing configuration: Git and Kubernetes configuration not found",
	}
}

// argocd needs a cluster only to forward a port, or to run Argo CD's server itself. The
// config_path, context, username, password and insecure at its top are for Argo CD, not for a cluster.
func argocd() Spec {
	arguments := kubernetesArguments()
	for _, lacking := range []Setting{TLSServerName, ProxyURL, KubeconfigPath, KubeconfigPaths, LoadKubeconfig} {
		delete(arguments, lacking)
	}
	const connectionRefused = `Get "http://localhost:8080/api/v1/...": dial tcp [::1]:8080: connect: connection refused`
	return Spec{
		Type:       "argocd",
		Publishers: []string{"argoproj-labs", "oboukili"},
		Modes: []Mode{
			{Name: "core", Route: ByCurrentContext},
			{Name: "port_forward", Route: BySettings},
			{Name: "port_forward_with_namespace", IsText: true, Route: BySettings},
			{Name: "server_addr", IsText: true, Route: NoCluster},
			{Name: "use_local_config", Route: NoCluster},
		},
		// ARGOCD_SERVER may name its server, and no variable makes it use a cluster.
		DefaultRoute:             NoCluster,
		Nested:                   "kubernetes",
		VariablesNeedNested:      true,
		Arguments:                arguments,
		DefaultKubeconfig:        "~/.kube/config",
		FindsKubeconfigAsKubectl: true,
		ManagesOtherClusters:     true,
		NoHostError:              connectionRefused,
		NoSettingsError:          connectionRefused,
		ContextNeedsKubeconfig:   true,
	}
}

// kustomization takes a kubeconfig and nothing else.
func kustomization() Spec {
	return Spec{
		Type:       "kustomization",
		Publishers: []string{"kbst"},
		Modes: []Mode{
			{Name: "kubeconfig_incluster", Route: Untold, Reason: "leads to the cluster of whichever pod runs Terraform"},
		},
		Arguments: map[Setting]Argument{
			KubeconfigText:    {Name: "kubeconfig_raw"},
			KubeconfigPath:    {Name: "kubeconfig_path", Variable: "KUBECONFIG_PATH"},
			KubeconfigContext: {Name: "context", Variable: "KUBECONFIG_CONTEXT"},
		},
		OfflineTypes:    []string{"kustomization", "kustomization_build", "kustomization_overlay"},
		Companion:       "kubernetes",
		NoHostError:     `Get "http://localhost/api": dial tcp [::1]:80: connect: connection refused`,
		NoSettingsError: "one of `kubeconfig_incluster,kubeconfig_path,kubeconfig_raw` must be specified",
	}
}
