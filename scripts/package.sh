#!/bin/bash
# Packs the programs of a finished build into BUILD/slurmlens_VERSION_ARCH.deb, and prints that
# path. Needs no root.
#   package.sh BUILD
set -euo pipefail
root=$(dirname "$(realpath "$0")")/..
build=$(realpath "$1")
# shellcheck source=scripts/package-tree.sh
source "$root/scripts/package-tree.sh"

tree=$scratch/debian/slurmlens # Where dpkg-shlibdeps expects it.
architecture=$(dpkg --print-architecture)
mkdir -p "$tree/DEBIAN"
cd "$tree"
add_programs
add_configuration
echo 'Source: slurmlens' >../control
libraries=$(cd "$scratch" && dpkg-shlibdeps -O "$tree"/usr/bin/*)
add_debian_files "$architecture" "${libraries#shlibs:Depends=}"
deb=$build/slurmlens_${version}_$architecture.deb
dpkg-deb --root-owner-group --build . "$deb" >/dev/null
echo "$deb"
