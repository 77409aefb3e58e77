"""A headless browser, and a reverse proxy that puts a daemon behind a path prefix.

It is Chromium. With SLURMLENS_BROWSER=firefox it is Firefox, and a test that needs Chromium's own protocol is skipped.
"""

import contextlib
import http.server
import os
import shutil
import threading

import pytest
from selenium import webdriver
from selenium.common import StaleElementReferenceException
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.firefox.service import Service as FirefoxService
from selenium.webdriver.support.select import Select

from harness.paths import ROOT
from harness.waiting import wait_until

IS_FIREFOX = os.environ.get("SLURMLENS_BROWSER") == "firefox"
FLAGS = [
    "--headless=new",
    "--window-size=1400,1000",
    "--no-sandbox",  # It does not start as root, or in most containers.
    "--disable-dev-shm-usage",
    # The rest halve the CPU of a page load, most of which goes to an emulated GPU and to new processes.
    "--disable-gpu",
    "--disable-software-rasterizer",
    "--disable-site-isolation-trials",
    "--process-per-site",
    "--disable-features=BackForwardCache,RenderDocument,SpareRendererForSitePerProcess,ProactivelySwapBrowsingInstance,"
    "PreloadTopChromeWebUI,WebUIOmniboxPopup,WebUIOmniboxAimPopup",
]


class ServiceOfRoot(Service):
    """Takes away the right with which Chromium would raise its priority, and starve the other tests."""

    def __init__(self, program):
        super().__init__(shutil.which("setpriv"))
        self._program = program

    def command_line_args(self):
        return ["--bounding-set=-sys_nice", "--inh-caps=-sys_nice", self._program, *super().command_line_args()]


def start_chromium():
    options = webdriver.ChromeOptions()
    for flag in FLAGS:
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    program = shutil.which("chromedriver")
    assert program, "the page's tests need Debian's chromium-driver"
    return webdriver.Chrome(service=ServiceOfRoot(program) if os.geteuid() == 0 else Service(program), options=options)


def start_firefox():
    options = webdriver.FirefoxOptions()
    options.add_argument("--headless")
    program = shutil.which("geckodriver")
    assert program, "Firefox needs geckodriver on PATH"
    return webdriver.Firefox(service=FirefoxService(program, log_path=os.devnull), options=options)


class Browser:
    """For a `with` block. Elements are named by CSS selectors."""

    def __init__(self):
        self.driver = start_firefox() if IS_FIREFOX else start_chromium()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.driver.quit()

    def cdp(self, command, **parameters):
        if IS_FIREFOX:
            pytest.skip("it needs Chromium's own protocol")
        return self.driver.execute_cdp_cmd(command, parameters)

    def open(self, address, path="/"):
        self.driver.get(f"http://{address}{path}")
        return self

    def view(self, daemon, address=""):
        """Loads the page anew at an address such as "jobs?q=x", and waits for its answers."""
        if self.driver.current_url != "about:blank":
            self.driver.get("about:blank")
        return self.open(daemon.http.address, f"/#/{address}").settle()

    def settle(self):
        wait_until(lambda: self.run("return document.querySelector('#title') && !document.querySelector('.loading')"), "the answers")
        return self

    def address(self):
        return self.run("return location.hash").removeprefix("#/")

    def follow(self, selector, text):
        """Presses the link or button with this text."""
        script = "return [...document.querySelectorAll(arguments[0])].find(e => e.textContent === arguments[1])"

        def press():
            found = self.run(script, f"{selector} :is(a, button)", text)
            with contextlib.suppress(StaleElementReferenceException):  # The page may just have drawn it anew.
                return found and found.click() is None

        wait_until(press, f"{text!r} in {selector}")
        return self

    def choose(self, name, value):
        self.find(f"select[name={name}] [value='{value}']")
        Select(self.find(f"select[name={name}]")).select_by_value(value)

    def facts(self, selector):
        self.find(f"{selector} dt")
        return dict(zip(self.texts(f"{selector} dt"), self.texts(f"{selector} dd")))

    def column(self, selector, title):
        return self.texts(f"{selector} td[data-title='{title}']")

    def wait_column(self, selector, title, wanted):
        wait_until(lambda: self.column(selector, title) == wanted, f"the column {title} to be {wanted}")

    def as_shown(self, time):
        style = "{year: 'numeric', month: 'short', day: 'numeric', hour: 'numeric', minute: '2-digit', timeZoneName: 'short'}"
        return self.run(f"return new Date(arguments[0]).toLocaleString([], {style})", time)

    def requests(self):
        """The API's addresses that the page has had answers from, with the bytes that each took."""
        script = "return performance.getEntriesByType('resource').map(e => [e.name.split('/v1/')[1], e.transferSize])"
        return [(route, size) for route, size in self.run(script) if route]

    def clipboard(self):
        self.cdp("Browser.grantPermissions", permissions=["clipboardReadWrite", "clipboardSanitizedWrite"])
        return self.driver.execute_async_script("navigator.clipboard.readText().then(arguments[0])")

    def is_in_sight(self, selector):
        script = """const box = arguments[0].getBoundingClientRect();
                    return arguments[0].contains(document.elementFromPoint(box.left + box.width / 2, box.top + box.height / 2))"""
        return self.run(script, self.find(selector))

    def axe_findings(self):
        """The serious and critical ones."""
        if not self.run("return 'axe' in window"):
            self.run((ROOT / "node_modules/axe-core/axe.min.js").read_text())
        found = self.driver.execute_async_script("axe.run({resultTypes: ['violations'], preload: false}).then(r => arguments[0](r.violations))")
        return [(one["id"], one["nodes"][0]["html"]) for one in found if one["impact"] in ("serious", "critical")]

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def find(self, selector):
        return wait_until(lambda: self.driver.find_elements(By.CSS_SELECTOR, selector), selector)[0]

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent.replaceAll('\\u00a0', ' '))"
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
        self.run("for (const details of document.querySelectorAll(arguments[0])) details.open = true", f"{form} details")
        for name, value in fields.items():
            field = self.find(f"{form} [name={name}]")
            field.clear()
            field.send_keys(value)
        field.send_keys(webdriver.Keys.ENTER)

    def paste(self, selector, text):
        self.run("arguments[0].value = arguments[1]; arguments[0].dispatchEvent(new Event('input', {bubbles: true}))", self.find(selector), text)

    def drop(self, name, content):
        """Drops a file with these bytes on the page."""
        script = """const dataTransfer = new DataTransfer();
                    dataTransfer.items.add(new File([new Uint8Array(arguments[1])], arguments[0]));
                    document.body.dispatchEvent(new DragEvent('drop', {dataTransfer, bubbles: true, cancelable: true}))"""
        self.run(script, name, list(content))

    def value(self, name):
        return self.run("return arguments[0].value", self.find(f"[name={name}]"))

    def press(self, *keys):
        webdriver.ActionChains(self.driver).send_keys(*keys).perform()

    def focused(self):
        return self.driver.switch_to.active_element

    def emulate(self, scheme="light", width=1400, height=1000):
        if IS_FIREFOX and scheme == "light":
            return self.driver.set_window_size(width, height + 85)  # Its own bars.
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.cdp("Emulation.setEmulatedMedia", features=features)
        self.cdp("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)

    def complaints(self):
        """Exceptions and breaches of the Content-Security-Policy since the last call."""
        log = [] if IS_FIREFOX else self.driver.get_log("browser")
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
