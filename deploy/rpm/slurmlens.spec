# Packs the finished tree of scripts/portable/pack, which defines `tree` and `project_version`.
%global __os_install_post %{nil}
%global debug_package %{nil}
%global _build_id_links none
%global _build_name_fmt %%{NAME}-%%{VERSION}-%%{RELEASE}.%%{ARCH}.rpm
# What RHEL 8's rpm reads, also in FIPS mode.
%global _binary_payload w6.xzdio
%global _binary_filedigest_algorithm 8
%global _buildhost localhost

Name: slurmlens
Version: %{project_version}
Release: 1
Summary: GPU, node and job monitor for Slurm clusters
# rpm requires this tag, and the source tree states no licence.
License: Unspecified
# The bundled libraries are for these programs alone.
AutoReqProv: no
Requires: glibc >= 2.28

%description
The daemon slurmlensd runs Slurm's commands on a schedule, and serves the
answers over HTTP, over gRPC and to Prometheus. It only reads.

This package also has its command-line client, the API's schema, Grafana
dashboards and Prometheus rules. It needs the client commands of Slurm 21.08
or later, from any package or from the site's own build.

%install
mkdir -p %{buildroot}
cp -a %{tree}/. %{buildroot}

%post
# An account that the site already has, locally or in its directory, is left as it is.
if command -v systemd-sysusers >/dev/null; then
  systemd-sysusers slurmlens.conf
elif ! getent passwd slurmlens >/dev/null; then
  useradd --system --user-group --home-dir /nonexistent --shell /sbin/nologin slurmlens
fi
if [ "$1" = 1 ] && command -v systemctl >/dev/null; then
  systemctl --quiet --no-reload enable slurmlensd.service || :
fi
if [ -d /run/systemd/system ]; then
  systemctl daemon-reload || :
  if [ "$1" = 1 ]; then systemctl start slurmlensd.service; else systemctl try-restart slurmlensd.service; fi || :
fi

%preun
if [ "$1" = 0 ] && command -v systemctl >/dev/null; then
  systemctl --quiet --no-reload disable slurmlensd.service || :
  if [ -d /run/systemd/system ]; then systemctl stop slurmlensd.service || :; fi
fi

%postun
# The account stays, so that no other gets a uid to which Slurm may have given rights.
if [ "$1" = 0 ] && [ -d /run/systemd/system ]; then systemctl daemon-reload || :; fi

%files
%defattr(-, root, root)
%dir /etc/slurmlens
%config(noreplace) /etc/slurmlens/slurmlensd.toml
/usr/bin/slurmlens
/usr/bin/slurmlensd
/usr/lib/slurmlens
/usr/lib/systemd/system/slurmlensd.service
/usr/lib/sysusers.d/slurmlens.conf
/usr/share/bash-completion/completions/slurmlens
/usr/share/doc/slurmlens
/usr/share/man/man1/slurmlens.1.gz
/usr/share/man/man8/slurmlensd.8.gz
/usr/share/slurmlens
