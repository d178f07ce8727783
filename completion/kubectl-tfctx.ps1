# PowerShell completion for kubectl-tfctx.
#   kubectl-tfctx completion powershell | Out-String | Invoke-Expression

Register-ArgumentCompleter -Native -CommandName kubectl-tfctx, kubectl-tfctx.exe -ScriptBlock {
    param($WordToComplete, $CommandAst, $CursorPosition)

    # Words are read from the syntax tree, so none is evaluated.
    $words = @($CommandAst.CommandElements | Select-Object -Skip 1 |
        Where-Object { $_.Extent.EndOffset -lt $CursorPosition } |
        ForEach-Object { if ($_.Value -is [string]) { $_.Value } else { $_.Extent.Text } })
    $typed = $WordToComplete.Trim("'", '"')
    # The old way of passing arguments drops an empty one.
    $last = if ($typed -eq '' -and $PSNativeCommandArgumentPassing -notin 'Standard', 'Windows') { '""' } else { $typed }
    $lines = @(kubectl-tfctx __complete @words $last 2>$null)
    if ($lines.Count -eq 0) { return }

    $flag = if ($typed -match '^-[^=]*=') { $Matches[0] } else { '' }
    $results = @($lines | Select-Object -SkipLast 1 | ForEach-Object {
            $name, $description = $_ -split "`t", 2
            $text = $flag + $name
            if (-not $text.StartsWith($typed, [StringComparison]::Ordinal)) { return }
            if ($text -notmatch '^[\w-][\w./:@=-]*$') {
                $text = "'" + [Management.Automation.Language.CodeGeneration]::EscapeSingleQuotedStringContent($text) + "'"
            }
            if (-not $description) { $description = $name }
            [Management.Automation.CompletionResult]::new($text, $name, 'ParameterValue', $description)
        })
    # With no result at all, PowerShell offers files.
    if ($results.Count -eq 0 -and ([int]$lines[-1].TrimStart(':') -band 5)) { '' } else { $results }
}
