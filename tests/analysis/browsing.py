"""Drives pages in headless Chromium with its network switched off."""

import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import Select, WebDriverWait

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
DRIVER = shutil.which("chromedriver")
FLAGS = ["--headless", "--window-size=900,700", "--disable-quic", "--no-first-run",
         "--disable-background-networking", "--disable-component-update", "--disable-sync",
         "--host-resolver-rules=MAP * ~NOTFOUND", "--use-angle=swiftshader",
         "--enable-unsafe-swiftshader", "--disable-dev-shm-usage"]


class Page:
    def __init__(self, driver):
        self.driver = driver

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def value(self, expression):
        return self.driver.execute_script(f"return {expression}")

    def wait(self, expression):
        return WebDriverWait(self.driver, 180, 0.1).until(lambda _: self.value(expression))

    def settled(self):
        self.wait("!document.querySelector('[aria-busy=true]')")
        return self

    def choose(self, **choices):
        for name, text in choices.items():
            Select(self.find(f"select[name={name}]")).select_by_visible_text(text)

    def trace(self, name, *fields, plot=".map"):
        trace = f"document.querySelector('{plot}').data.find(t => t.name === {json.dumps(name)})"
        return np.array([self.value(f"{trace}.{field}") for field in fields], float).squeeze()

    def values(self):
        """What a heat map's colours stand for, shaped (x, y). A diverging scale is not linear."""
        signed = self.value("document.querySelector('.map').data.some(t => t.name === 'zero')")
        return self.trace("zero" if signed else "values", "z").T

    def text(self, selector):
        return self.find(selector).get_attribute("textContent")

    def enter(self, name, text):
        self.find(f"input[name={name}]").send_keys(Keys.CONTROL, "a", Keys.NULL, text, Keys.ENTER)

    def point(self, x, y):
        """Moves the mouse to a place on the map's linear axes."""
        area = self.find(".map .nsewdrag")
        self.value("document.querySelector('.map').scrollIntoView({block: 'center'})")
        parts = [np.interp(at, self.value(f"document.querySelector('.map').layout.{along}.range"),
                           [-0.5, 0.5]) for at, along in [(x, "xaxis"), (y, "yaxis")]]
        return webdriver.ActionChains(self.driver, 0).move_to_element_with_offset(
            area, parts[0] * area.size["width"], -parts[1] * area.size["height"])

    def table(self, kind):
        return self.value(f"[...document.querySelector('table.{kind}').rows]"
                          ".map(row => [...row.cells].map(cell => cell.textContent))")


@pytest.fixture(scope="module")
def browser():
    if not (CHROMIUM and DRIVER):
        pytest.skip("Chromium is not installed")
    options = webdriver.ChromeOptions()
    options.binary_location = CHROMIUM
    for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(service=Service(DRIVER), options=options) as driver:
        driver.set_network_conditions(offline=True, latency=0, throughput=0)
        yield driver


@pytest.fixture
def visit(browser, plot):
    """Opens the page that a command writes. No page may log an error or fetch anything."""
    def open_page(*arguments):
        plot(*arguments, "-o", "page.html")
        browser.get(Path("page.html").absolute().as_uri())
        return Page(browser).settled()

    yield open_page
    assert [entry for entry in browser.get_log("browser") if entry["level"] == "SEVERE"] == []
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []
