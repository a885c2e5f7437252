# Later steps' downloads, while the step beside this one mostly waits. Each of those also installs what it lacks.
source .ci/install.sh
need npm npm
need python3 python3
python3 -m pip --version >/dev/null 2>&1 || need pip3 python3-pip
for suite in agents python conformance; do nice bash "tests/$suite/install.sh"; done
need chromium chromium
