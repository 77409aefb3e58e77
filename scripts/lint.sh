# The linters. Sourced by ./dev.
# shellcheck shell=bash disable=SC2154 # Variables are shared with ./dev.

api_image=proto/frozen.binpb
buf=node_modules/.bin/buf

need_npm_tools() {
  # An npm from outside Debian conflicts with Debian's package.
  command -v npm >/dev/null || need_packages npm
  [[ node_modules/.package-lock.json -nt package-lock.json ]] ||
    npm ci --ignore-scripts --no-audit --no-fund
}

# Prints the project's files that match the patterns, committed or not, each ended by NUL.
files() {
  local file
  git ls-files -z --cached --others --exclude-standard -- "$@" | while read -rd '' file; do
    if [[ -f $file ]]; then printf '%s\0' "$file"; fi
  done
}

lint_format() { files '*.cc' '*.h' | xargs -0 clang-format --dry-run --Werror; }

# clang-tidy spends most of its time in the libraries' headers, so it reads all sources as a few
# large files. Each has at most one main function and one fuzz target.
lint_tidy() {
  local name flags folder=build-asan/tidy
  local -A units=([lib]='lib/*.cc scripts/reference/*.cc' [backtest]='scripts/backtest/*.cc'
    [daemon]='daemon/*.cc tests/fuzz/http_front.cc'
    [cli]='cli/*.cc tests/fuzz/client*.cc tests/unit/cli/*.cc'
    [tests]='tests/*.cc :!tests/fuzz/http_front.cc :!tests/fuzz/client*.cc :!tests/unit/cli')
  mkdir -p $folder
  for name in "${!units[@]}"; do
    (set -f && eval "files ${units[$name]}") | xargs -0 printf "#include \"$PWD/%s\"\n" >"$folder/$name.cc"
  done
  (($(cat $folder/*.cc | wc -l) == $(files '*.cc' | tr -cd '\0' | wc -c))) ||
    { say 'a C++ file is in no unit of lint_tidy' && return 1; }
  mapfile -t flags < <(/usr/bin/python3 scripts/compile_flags.py build-asan/compile_commands.json)
  printf '%s\n' $folder/{lib,tests,daemon,cli,backtest}.cc | xargs -P "$(nproc)" -I{} \
    clang-tidy --quiet --config-file=.clang-tidy {} -- "${flags[@]}" 2>&1 |
    sed -E '/^[0-9]+ warnings? generated\.$/d'
}

lint_shell() {
  git grep -zlIE --untracked '^(#!/bin/(ba)?sh$|# shellcheck shell=)' -- ':!*.md' ':!*.py' ':!*.cc' |
    xargs -0 shellcheck --external-sources
}

lint_python() { files '*.py' | xargs -0 /usr/bin/python3 -m pyflakes; }

# ruff.toml says which files ruff reads. mypy needs the modules that only the wheel has.
lint_package() (
  local tools scratch wheel
  tools=$(scripts/python-environment) && scratch=$(mktemp -d) && trap 'rm -rf "$scratch"' EXIT || exit
  "$tools/bin/ruff" check --no-cache && "$tools/bin/ruff" format --no-cache --check &&
    wheel=$(scripts/wheel "$scratch") && cd "$scratch" && /usr/bin/python3 -m zipfile --extract "$wheel" . &&
    /usr/bin/mypy --config-file "$root/python/pyproject.toml" slurmlens
)

# The page is checked against the types of the document that the daemon serves.
lint_page() (
  local scratch daemon
  scratch=$(mktemp -d) || exit
  build-asan/bin/slurmlensd --replay fixtures/25.11 --log-level error \
    --http "unix:$scratch/http" --grpc "unix:$scratch/grpc" &
  daemon=$!
  trap 'kill "$daemon"; wait; rm -rf "$scratch"' EXIT
  until [[ -S $scratch/http ]]; do kill -0 "$daemon" && sleep 0.1 || exit; done
  curl -fsS --noproxy '*' --retry 5 --retry-all-errors --unix-socket "$scratch/http" \
    http://localhost/openapi.json -o "$scratch/openapi.json" &&
    node_modules/.bin/openapi-typescript "$scratch/openapi.json" -o .cache/api.d.ts >/dev/null &&
    node_modules/.bin/tsc
)

# tsc looks for unknown keys only in a literal, so each dashboard is pasted into one. The files
# must also be what their source generates.
lint_dashboards() (
  local file grafana=$PWD/deploy/grafana scratch
  scratch=$(mktemp -d) && trap 'rm -rf "$scratch"' EXIT && mkdir "$scratch/generated" || exit
  for file in "$grafana"/dashboards/*.json; do
    echo "export default $(<"$file") satisfies import('$grafana/source/types').Dashboard;" \
      >"$scratch/${file##*/}.ts"
  done
  echo "{\"extends\": \"$grafana/source/tsconfig.json\", \"include\": [\"*.ts\", \"$grafana/source\"]}" \
    >"$scratch/tsconfig.json"
  node_modules/.bin/tsc --project "$scratch" && cd "$scratch/generated" &&
    node "$grafana/source/generate.mjs" && diff -ru "$grafana/dashboards" .
)

lint_api() { "$buf" lint; }

lint_compatibility() { "$buf" breaking --against "$api_image"; }

lint() {
  local check failed=()
  cd "$root" || return
  need_packages "${build_packages[@]}" "${sanitizer_packages[@]}" "${lint_packages[@]}"
  need_npm_tools
  compile build-asan slurmlensd "${asan_flags[@]}" # For the page, and the headers that clang-tidy reads.
  for check in format shell python package page dashboards api compatibility tidy; do
    say "lint: $check"
    "lint_$check" || failed+=("$check")
  done
  ((${#failed[@]} == 0)) || { say "lint failed: ${failed[*]}" && return 1; }
}

freeze_api() {
  cd "$root" || return
  need_npm_tools
  "$buf" build --exclude-source-info --output "$api_image"
  say "wrote $api_image"
}
