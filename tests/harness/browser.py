"""Headless Chromium, and a reverse proxy that puts a daemon behind a path prefix."""

import contextlib
import http.server
import shutil
import threading

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

from harness.waiting import wait_until


class Browser:
    """For a `with` block. Elements are named by CSS selectors."""

    def __init__(self):
        options = webdriver.ChromeOptions()
        # Chromium's sandbox does not start as root, or in most containers.
        for flag in ("--headless=new", "--no-sandbox", "--disable-dev-shm-usage", "--window-size=1400,1000"):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        program = shutil.which("chromedriver")
        assert program, "the page's tests need Debian's chromium-driver"
        self.driver = webdriver.Chrome(service=Service(program), options=options)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.driver.quit()

    def open(self, address, path="/"):
        self.driver.get(f"http://{address}{path}")
        return self

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def find(self, selector):
        return wait_until(lambda: self.driver.find_elements(By.CSS_SELECTOR, selector), selector)[0]

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)"
        return self.run(script, selector)

    def wait_text(self, selector, part):
        """Returns the first text of such an element that has `part` in it."""
        return wait_until(
            lambda: next((text for text in self.texts(selector) if part in text), None),
            f"{part!r} in {selector}",
        )

    def rows(self, selector):
        """Waits for a table within the element, and returns the text of its cells."""
        self.find(f"{selector} tbody tr")
        script = """return [...document.querySelectorAll(arguments[0])]
                        .map(row => [...row.cells].map(cell => cell.textContent))"""
        return self.run(script, f"{selector} tbody tr")

    def fill(self, form, **fields):
        """Types into a form's inputs, and presses Enter."""
        for name, value in fields.items():
            field = self.find(f"{form} [name={name}]")
            field.clear()
            field.send_keys(value)
        field.send_keys(webdriver.Keys.ENTER)

    def press(self, *keys):
        webdriver.ActionChains(self.driver).send_keys(*keys).perform()

    def focused(self):
        return self.driver.switch_to.active_element

    def emulate(self, scheme="light", width=1400, height=1000):
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
        self.driver.execute_cdp_cmd(
            "Emulation.setDeviceMetricsOverride",
            {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False},
        )

    def complaints(self):
        """Exceptions and breaches of the Content-Security-Policy since the last call."""
        log = self.driver.get_log("browser")
        return [entry["message"] for entry in log if entry["source"] != "network"]


@contextlib.contextmanager
def behind_prefix(prefix, client):
    """Yields the address of a proxy that serves what an HttpClient reaches, under `prefix` alone."""

    class Proxy(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            if self.path != prefix and not self.path.startswith(f"{prefix}/"):
                return self.send_error(404)
            reply = client.request(self.path.removeprefix(prefix) or "/")
            self.send_response(reply.status)
            for name, value in reply.headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(reply.body)

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
