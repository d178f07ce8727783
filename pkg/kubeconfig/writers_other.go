//go:build !linux

package kubeconfig

// isOpenForWriting reports whether some process is known to have a file open
// for writing. Only Linux tells.
func isOpenForWriting(string) bool { return false }
