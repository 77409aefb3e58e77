#!/bin/bash
# Packs the programs of a finished build into BUILD/slurmlens_VERSION_ARCH.deb, and prints that
# path. Needs no root. DEBFULLNAME and DEBEMAIL name the package's maintainer.
#   package.sh BUILD
set -euo pipefail
umask 022
root=$(dirname "$(realpath "$0")")/..
debian=$root/deploy/debian
build=$(realpath "$1")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
tree=$scratch/debian/slurmlens # Where dpkg-shlibdeps expects it.

version=$("$build/bin/slurmlensd" --version | cut -d' ' -f2)
architecture=$(dpkg --print-architecture)
maintainer="${DEBFULLNAME:-slurmlens local build} <${DEBEMAIL:-nobody@slurmlens.invalid}>"
SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-$(git -C "$root" log -1 --format=%ct 2>/dev/null || date +%s)}
export SOURCE_DATE_EPOCH

add_files() {
  DESTDIR=$tree cmake --install "$build" --prefix /usr >/dev/null
  strip --remove-section=.comment --remove-section=.note usr/bin/*
  gzip -9n usr/share/man/man?/*
  # Debian 12's packages keep their units under /lib.
  mkdir -p lib etc/slurmlens
  mv usr/lib/systemd lib/
  sed -f "$debian/settings.sed" "$root/deploy/slurmlensd.toml" >etc/slurmlens/slurmlensd.toml
  install -m 644 "$debian/copyright" usr/share/doc/slurmlens/
  gzip -9n >usr/share/doc/slurmlens/changelog.gz <<EOF
slurmlens ($version) unstable; urgency=medium

  * Built from the source tree, whose git log has the changes.

 -- $maintainer  $(date -uR -d "@$SOURCE_DATE_EPOCH")
EOF
}

add_control() {
  local libraries size control
  size=$(du -sk --apparent-size . | cut -f1)
  mkdir DEBIAN
  echo 'Source: slurmlens' >../control
  libraries=$(cd "$scratch" && dpkg-shlibdeps -O "$tree"/usr/bin/*)
  control=$(<"$debian/control")
  control=${control/@VERSION@/"$version"}
  control=${control/@ARCHITECTURE@/"$architecture"}
  control=${control/@MAINTAINER@/"$maintainer"}
  control=${control/@SIZE@/"$size"}
  control=${control/@LIBRARIES@/"${libraries#shlibs:Depends=}"}
  printf '%s\n' "$control" >DEBIAN/control
  install -m 755 "$debian"/{postinst,prerm,postrm} DEBIAN/
  find etc -type f -printf '/%p\n' >DEBIAN/conffiles
  find lib usr -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums
}

mkdir -p "$tree"
cd "$tree"
add_files
add_control
deb=$build/slurmlens_${version}_$architecture.deb
dpkg-deb --root-owner-group --build . "$deb" >/dev/null
echo "$deb"
