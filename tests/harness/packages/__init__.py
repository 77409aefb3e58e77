"""The deb, the rpm and the tarball."""
