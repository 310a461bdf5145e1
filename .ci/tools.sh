# shellcheck shell=bash
# Installs what a script lacks, or names it. Source this file.

manual=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../docs")

# need PROGRAM [PACKAGE...]: a program from Debian.
need() {
  hash "$1" 2>/dev/null && return
  local packages=("${2:-$1}" "${@:3}")
  echo "installing ${packages[*]}" >&2
  if ! { apt-get -qq update && apt-get -qqy install --no-install-recommends "${packages[@]}"; } >/dev/null; then
    echo "error: $1 is missing: install Debian's ${packages[*]}" >&2
    return 1
  fi
}

# need_crate PROGRAM: a program from the crate of its name. The quicker build serves.
need_crate() {
  hash "$1" 2>/dev/null && return
  echo "installing $1" >&2
  cargo install --quiet --debug --locked "$1"
}

# need_rust_target TRIPLE: Rust's library for that target.
need_rust_target() {
  [[ -d $(rustc --print=target-libdir --target "$1") ]] && return
  if ! rustup target add "$1"; then
    echo "error: Rust's library for $1 is missing: run \`rustup target add $1\`" >&2
    return 1
  fi
}

# quietly COMMAND...: shows a command's output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1) || {
    echo "$output" >&2
    return 1
  }
}

# block PAGE LANGUAGE: the first block of code in that language, of a page of the manual.
block() {
  sed -n "/^\`\`\`$2\$/,/^\`\`\`\$/{/^\`\`\`\$/q;/^\`\`\`/!p}" "$manual/$1"
}
