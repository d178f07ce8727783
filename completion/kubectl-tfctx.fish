# fish completion for kubectl-tfctx.
#   kubectl-tfctx completion fish | source

function __kubectl_tfctx_complete
    set -l words (commandline --tokenize --current-process --cut-at-cursor)
    set -l token (commandline --current-token --cut-at-cursor)
    set -l typed (string unescape -- "$token")
    set -l lines (kubectl-tfctx __complete $words[2..] "$typed" 2>/dev/null)
    set -l directive (string match --regex --groups-only '^:(\d+)$' -- "$lines[-1]"); or return
    set -e lines[-1]

    # The value in --flag=value is completed as a whole word.
    set -l flag (string match --regex -- '^-[^=]*=' "$typed")
    if test (math "bitand($directive, 16)") -ne 0
        __fish_complete_directories "$token"
    else if set -q lines[1]
        printf '%s\n' "$flag"$lines
    else if test (math "bitand($directive, 5)") -eq 0
        __fish_complete_path "$token"
    end
end

complete --command kubectl-tfctx --erase
complete --command kubectl-tfctx --no-files --arguments '(__kubectl_tfctx_complete)'
