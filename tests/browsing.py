"""Driving the report and the workbench in Debian's Chromium and Firefox."""

import os
import shutil
import time

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By

PROGRAMS = {"chromium": ("chromium", "chromedriver"), "firefox": ("firefox-esr", "geckodriver")}
PATIENCE = 40  # seconds
HOSTILE = '</script><img src=x onerror="alert(1)"><!-- {{7*7}} #%/?'

# Runs in each page before its own scripts.
_LISTEN = """() => {
  window.complaints = [];
  addEventListener("error", (event) => complaints.push(event.message));
  addEventListener("unhandledrejection", (event) => complaints.push(String(event.reason)));
  addEventListener("securitypolicyviolation", (event) => complaints.push(`refused: ${event.blockedURI}`));
  for (const name of ["error", "warn"]) console[name] = (...said) => complaints.push(said.join(" "));
  window.alert = complaints.push.bind(complaints);
}"""
_VISIBLE = """
const [selector, text] = arguments;
return [...document.querySelectorAll(selector)].filter((e) => e.checkVisibility() && e.textContent.includes(text));"""


def lacking(name):
    """The programs that a browser needs and the PATH lacks."""
    return [program for program in PROGRAMS[name] if not shutil.which(program)]


def started(name, downloads, dark=False):
    """A headless browser. The paths are given, so that Selenium fetches nothing."""
    program, driver = map(shutil.which, PROGRAMS[name])
    if name == "chromium":
        options, service, kind = webdriver.ChromeOptions(), webdriver.ChromeService(driver), webdriver.Chrome
        for argument in (
            "--headless",
            *["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0),  # or it refuses to start as root
            "--disable-background-networking",
            "--disable-gpu",
            "--disable-dev-shm-usage",
            *["--force-dark-mode"] * dark,
        ):
            options.add_argument(argument)
        allowed = {"profile.default_content_setting_values.automatic_downloads": 1}
        options.add_experimental_option("prefs", {"download.default_directory": str(downloads), **allowed})
    else:
        options, service, kind = webdriver.FirefoxOptions(), webdriver.FirefoxService(driver), webdriver.Firefox
        options.add_argument("-headless")
        options.set_preference("browser.download.folderList", 2)
        options.set_preference("browser.download.dir", str(downloads))
        options.set_preference("layout.css.prefers-color-scheme.content-override", int(not dark))
    options.binary_location, options.enable_bidi = program, True
    browser = kind(options=options, service=service)
    browser.script.add_preload_script(_LISTEN)
    browser.downloads = downloads
    return browser


def eventually(condition, patience=PATIENCE):
    """The first true value of a function, which may need the page to catch up."""
    give_up = time.monotonic() + patience
    while not (value := condition()):
        assert time.monotonic() < give_up, "the page never got there"
        time.sleep(0.05)
    return value


class Reader:
    """Someone with a page open in a tab of their own."""

    def __init__(self, browser, address, width=1280, height=900):
        self._browser = browser
        browser.switch_to.new_window("tab")
        self._tab = browser.current_window_handle
        self.resize(width, height)
        browser.get(address)
        self.wait()

    @property
    def browser(self):
        if self._browser.current_window_handle != self._tab:
            self._browser.switch_to.window(self._tab)
        return self._browser

    def close(self):
        """Close the tab, and return every error, warning, dialog and refused request that its page had."""
        complaints = self.run("return window.complaints")
        self.browser.close()
        self._browser.switch_to.window(self._browser.window_handles[0])
        return complaints

    def resize(self, width, height):
        self.browser.browsing_context.set_viewport(context=self._tab, viewport={"width": width, "height": height})

    def run(self, script, *arguments):
        return self.browser.execute_script(script, *arguments)

    def wait(self):
        """Wait until the view that the address names is complete."""
        eventually(lambda: self.run("return document.body.dataset.shown === location.hash"))
        return self

    def go(self, address):
        self.run("location.hash = arguments[0]", address)
        return self.wait()

    def back(self):
        before = self.address
        self.browser.back()
        eventually(lambda: self.address != before)
        return self.wait()

    def reload(self):
        self.browser.refresh()
        return self.wait()

    @property
    def address(self):
        return self.run("return location.hash")

    def all(self, selector, text=""):
        """The visible elements that a selector chooses and that have some text."""
        return self.run(_VISIBLE, selector, text)

    def find(self, selector, text=""):
        return eventually(lambda: self.all(selector, text))[0]

    def texts(self, selector):
        return self.run("return arguments[0].map((e) => (e.innerText ?? e.textContent).trim())", self.all(selector))

    def text(self, selector="article"):
        return " ".join(" ".join(self.texts(selector)).split())

    def rows(self, selector):
        """The text of each cell in some rows."""
        read = "return arguments[0].map((r) => [...r.cells].filter((c) => !c.hidden).map((c) => c.innerText.trim()))"
        return self.run(read, self.all(f"{selector} tr"))

    def click(self, selector, text="", nth=0):
        self.find(selector, text)
        element = self.all(selector, text)[nth]
        self.run("arguments[0].scrollIntoView({ block: 'center' })", element)
        element.click()
        return self.wait()

    def type(self, selector, keys):
        """Replace what a box holds."""
        box = self.find(selector)
        self.run("arguments[0].scrollIntoView({ block: 'center' }); arguments[0].select()", box)
        box.send_keys(keys)
        return self.wait()

    def choose(self, selector, value):
        options = self.find(selector).find_elements(By.TAG_NAME, "option")
        next(option for option in options if option.get_property("value") == str(value)).click()
        return self.wait()

    def download(self, selector, text=""):
        """Click, and return the file that is saved."""
        folder = self.browser.downloads
        for old in folder.iterdir():
            old.unlink()
        self.click(selector, text)

        def saved():
            files = list(folder.iterdir())
            return len(files) == 1 and files[0].suffix in (".csv", ".svg", ".png") and files[0].stat().st_size and files

        return eventually(saved)[0]


def number(text):
    return float(text.replace(",", "").removesuffix("%")) / (100 if text.endswith("%") else 1)


def shares(values):
    """Shown to a tenth of a percent."""
    return pytest.approx(list(values), abs=0.00051)
