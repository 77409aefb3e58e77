"""Makes certificates with openssl."""

import ssl
import subprocess
from collections import namedtuple


class Identity(namedtuple("Identity", "ca key cert", defaults=(None, None))):
    """Paths: the authority that the holder trusts, and their own key and certificate, if any."""

    def context(self):
        context = ssl.create_default_context(cafile=self.ca)
        if self.cert:
            context.load_cert_chain(self.cert, self.key)
        return context

    def flags(self):
        """For the daemon or the client."""
        return "--tls-cert", self.cert, "--tls-key", self.key


def openssl(*words):
    subprocess.run(["openssl", *words], check=True, capture_output=True)


class Authority:
    def __init__(self, folder):
        folder.mkdir()
        self.folder = folder
        self.key, self.cert = self._request(f"authority-{folder.name}")
        self.anonymous = Identity(self.cert)

    def _request(self, name, *more):
        key, cert = self.folder / f"{name}.key", self.folder / f"{name}.pem"
        kind = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]
        openssl("req", "-x509", *kind, "-subj", f"/CN={name}", "-keyout", key, "-out", cert, *more)
        return key, cert

    def issue(self, name, address="127.0.0.1"):
        signer = ["-CA", self.cert, "-CAkey", self.key]
        leaf = ["-addext", "basicConstraints=CA:FALSE", "-addext", f"subjectAltName=IP:{address}"]
        return Identity(self.cert, *self._request(name, *signer, *leaf))

    def issue_expired(self, name):
        valid = self.issue(name)
        request, signer = self.folder / f"{name}.csr", ["-CA", self.cert, "-CAkey", self.key]
        openssl("req", "-new", "-key", valid.key, "-subj", f"/CN={name}", "-out", request)
        openssl("x509", "-req", "-in", request, *signer, "-days", "-1", "-out", valid.cert)
        return valid
