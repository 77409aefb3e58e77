# What every package has. The script that sources this sets `root` and `build`, and calls the
# functions in the folder that becomes the package. DEBFULLNAME and DEBEMAIL name a deb's maintainer.
# shellcheck shell=bash disable=SC2154

umask 022
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
version=$("$build/bin/slurmlensd" --version | cut -d' ' -f2)
SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-$(git -C "$root" log -1 --format=%ct 2>/dev/null || date +%s)}
export SOURCE_DATE_EPOCH

add_programs() {
  DESTDIR=$PWD cmake --install "$build" --prefix /usr >/dev/null
  "${STRIP:-strip}" --remove-section=.comment --remove-section=.note usr/bin/*
}

add_configuration() {
  gzip -9n usr/share/man/man?/*
  mkdir -p etc/slurmlens
  sed -f "$root/deploy/debian/settings.sed" "$root/deploy/slurmlensd.toml" >etc/slurmlens/slurmlensd.toml
}

# add_debian_files ARCHITECTURE LIBRARIES
add_debian_files() {
  local control debian=$root/deploy/debian
  local maintainer="${DEBFULLNAME:-slurmlens local build} <${DEBEMAIL:-nobody@slurmlens.invalid}>"
  # Up to Debian 12, packages keep their units under /lib.
  mkdir lib
  mv usr/lib/systemd lib/
  install -m 644 "$debian/copyright" usr/share/doc/slurmlens/
  gzip -9n >usr/share/doc/slurmlens/changelog.gz <<EOF
slurmlens ($version) unstable; urgency=medium

  * CHANGELOG.md, beside this file, has the changes and the upgrade steps.

 -- $maintainer  $(date -uR -d "@$SOURCE_DATE_EPOCH")
EOF
  control=$(<"$debian/control")
  control=${control/@VERSION@/"$version"}
  control=${control/@ARCHITECTURE@/"$1"}
  control=${control/@MAINTAINER@/"$maintainer"}
  control=${control/@SIZE@/"$(du -sk --apparent-size . | cut -f1)"}
  control=${control/@LIBRARIES@/"$2"}
  mkdir -p DEBIAN
  printf '%s\n' "$control" >DEBIAN/control
  install -m 755 "$debian"/{postinst,prerm,postrm} DEBIAN/
  find etc -type f -printf '/%p\n' >DEBIAN/conffiles
  find lib usr -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums
}
