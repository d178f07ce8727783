//go:build !linux && !darwin

package terminal

// Here it cannot be seen which processes use an overlay, so none is ever cleared away.

// Machine is "", as for an overlay that outlives its shell.
func Machine() string { return "" }

func mayBeAlive(int) bool { return true }

func liveEnvironments() [][]byte { return nil }

func parentProgram() string { return "" }
