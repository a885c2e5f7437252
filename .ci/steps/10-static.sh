deno fmt --check
deno lint
git ls-files -z '*.ts' '*.tsx' ':!tests' ':!examples' | xargs -0 deno check --quiet
deno task -q proto --check
