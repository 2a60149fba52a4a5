# Runs the command in STEM.command with the state in STEM.state, and leaves the new state in STEM.after.
# Written for both Windows PowerShell 5.1 and PowerShell 7.
$__stem = $env:DESKHAND_STEM
$env:DESKHAND_STEM = $null

# 5.1 would use the system's code page for files, pipes and the console.
$OutputEncoding = New-Object Text.UTF8Encoding $false
try { [Console]::OutputEncoding = $OutputEncoding; [Console]::InputEncoding = $OutputEncoding } catch {}
$PSDefaultParameterValues['*:Encoding'] = 'utf8'
$ProgressPreference = 'SilentlyContinue'

$__ownVariables = @(Get-Variable | ForEach-Object Name) + 'LASTEXITCODE', 'Matches', 'foreach', 'switch', '_', 'PSItem'
$__ownFunctions = @(Get-ChildItem Function: | ForEach-Object Name)
$__environment = [Environment]::GetEnvironmentVariables()
if ($__saved = [IO.File]::ReadAllText("$__stem.state")) {
    $__saved = [Management.Automation.PSSerializer]::Deserialize($__saved)
    foreach ($__ in $__saved.Variables.GetEnumerator()) { Set-Variable $__.Key $__.Value }
    foreach ($__ in $__saved.Functions.GetEnumerator()) { Set-Item "Function:$($__.Key)" $__.Value }
    foreach ($__ in $__saved.Environment.GetEnumerator()) { Set-Item "Env:$($__.Key)" $__.Value }
    foreach ($__ in $__saved.Stack) {
        if (Test-Path -LiteralPath $__) {
            $__here = $PWD.Path
            Set-Location -LiteralPath $__
            Push-Location -LiteralPath $__here
        }
    }
}

$__succeeded = $true
try {
    $__command = [scriptblock]::Create([IO.File]::ReadAllText("$__stem.command") + "`n`$__succeeded = `$?")
    . $__command | Out-Default
} catch {
    $__succeeded = $false
    [Console]::Error.WriteLine($_.Exception.GetBaseException().Message)
} finally {
    $__saved = @{ Variables = @{}; Functions = @{}; Environment = @{}; Stack = @() }
    foreach ($__ in (Get-Location -Stack).ToArray()) { $__saved.Stack = @($__.Path) + $__saved.Stack }
    foreach ($__ in Get-Variable) {
        if ($__.Name -notin $__ownVariables -and $__.Name -notlike '__*') { $__saved.Variables[$__.Name] = $__.Value }
    }
    foreach ($__ in Get-ChildItem Function:) {
        if ($__.Name -notin $__ownFunctions -and -not $__.Module) { $__saved.Functions[$__.Name] = $__.Definition }
    }
    foreach ($__ in @($__environment.Keys) + @([Environment]::GetEnvironmentVariables().Keys)) {
        $__now = [Environment]::GetEnvironmentVariable($__)
        if ($__now -cne $__environment[$__]) { $__saved.Environment[$__] = $__now }
    }
    [IO.File]::WriteAllText("$__stem.after", [Management.Automation.PSSerializer]::Serialize($__saved, 2))
    [IO.File]::WriteAllText("$__stem.folder", (Get-Location -PSProvider FileSystem).ProviderPath)
}
if ($__succeeded) { exit 0 } elseif ($LASTEXITCODE) { exit $LASTEXITCODE } else { exit 1 }
