# shellcheck shell=bash
# What the scripts share: finding the project, installing Debian packages, and building.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck disable=SC1091
command -v cargo >/dev/null || ! [[ -f $HOME/.cargo/env ]] || source "$HOME/.cargo/env"

# A linker, ALSA for the sound, udev for gamepads, Mesa's Vulkan drivers (one of which needs no GPU),
# and what a window loads at run time.
viewer_packages=(gcc libc6-dev pkg-config libasound2-dev libudev-dev
  libvulkan1 mesa-vulkan-drivers libx11-6 libx11-xcb1 libxcursor1 libxi6 libxkbcommon-x11-0)

# Installs the viewer's packages and the given ones, where they are missing.
install_packages() {
  local wanted=("${viewer_packages[@]}" "$@") missing=() package as_root=()
  if ! command -v apt-get >/dev/null; then
    echo "This system has no apt. If something fails, install its equivalents of: ${wanted[*]}" >&2
    return
  fi
  for package in "${wanted[@]}"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) =~ (^|$'\n')installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "If something fails, ask an administrator to run: apt-get install ${missing[*]}" >&2
      return
    fi
    as_root=(sudo)
  fi
  echo "Installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# Runs a cargo command on the project, in the one profile that Bevy is built in.
in_release() {
  cargo "$1" --release --locked --manifest-path "$root/Cargo.toml" "${@:2}"
}
