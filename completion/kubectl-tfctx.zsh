#compdef kubectl-tfctx
# zsh completion for kubectl-tfctx. After compinit:
#   source <(kubectl-tfctx completion zsh)

_kubectl-tfctx() {
	local line name directive
	local -a lines described
	# The word at the cursor may have a quotation mark open; $PREFIX has none.
	lines=("${(@f)$(kubectl-tfctx __complete "${(@Q)words[2,CURRENT-1]}" "${(Q)PREFIX}" 2>/dev/null)}")
	directive=${lines[-1]#:}
	[[ $directive == <-> ]] || return 1

	for line in "${(@)lines[1,-2]}"; do
		name=${line%%$'\t'*}
		described+=("${name//:/\\:}${${line:${#name}}/$'\t'/:}")
	done
	[[ $PREFIX == -*=* ]] && compset -P 1 '*='
	if ((directive & 16)); then
		_files -/
	elif (($#described)); then
		_describe kubectl-tfctx described
	elif ((!(directive & 5))); then
		_files
	fi
}

if [[ $funcstack[1] == _kubectl-tfctx ]]; then
	_kubectl-tfctx "$@" # loaded from fpath
else
	compdef _kubectl-tfctx kubectl-tfctx
fi
