# shellcheck shell=bash
# Installs what a script lacks, or names it. Source this file.

manual=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../docs")

install_from_debian() {
  echo "installing $*" >&2
  if ! { apt-get -qq update && apt-get -qqy install --no-install-recommends "$@"; } >/dev/null; then
    echo "error: install Debian's $*" >&2
    return 1
  fi
}

# need PROGRAM [PACKAGE...]: a program from Debian.
need() {
  hash "$1" 2>/dev/null || install_from_debian "${2:-$1}" "${@:3}"
}

need_linux_headers() {
  compgen -G '/usr/src/linux-headers-*-amd64' >/dev/null || install_from_debian linux-headers-amd64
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

need_rust_source() {
  [[ -d $(rustc --print=sysroot)/lib/rustlib/src/rust ]] || rustup component add rust-src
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

# declared HEADER...: the names of their functions, in order.
declared() {
  grep -ohP '^[a-z].*?\Kgpuisa_\w+(?=\()' "$@" | sort
}
