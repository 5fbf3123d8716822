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

    def choose(self, **choices):
        for name, text in choices.items():
            Select(self.find(f"select[name={name}]")).select_by_visible_text(text)

    def trace(self, name, *fields, plot=".map"):
        trace = f"document.querySelector('{plot}').data.find(t => t.name === {json.dumps(name)})"
        return np.array([self.value(f"{trace}.{field}") for field in fields], float).squeeze()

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
        return Page(browser)

    yield open_page
    assert [entry for entry in browser.get_log("browser") if entry["level"] == "SEVERE"] == []
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []
