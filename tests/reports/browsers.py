"""One tab of Chromium or of Firefox, behind the same few methods."""

import base64
import json
import re
import subprocess
from contextlib import contextmanager
from itertools import count

from tests.support import need

# With these Firefox has nowhere to send its own requests.
PREFERENCES = {"network.dns.disabled": True, "network.captive-portal-service.enabled": False}


class Tab:
    def texts(self, selector):
        """Of the elements that are displayed."""
        found = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.value(f"{found}.filter(e => e.getClientRects().length).map(e => e.textContent.trim())")

    def on(self, selector, expression):
        return self.value(f"(e => {expression})(document.querySelector({json.dumps(selector)}))")

    def click(self, selector):
        self.on(selector, "e.click()")

    def fill(self, selector, text):
        self.on(selector, f"(e.value = {json.dumps(text)}, e.dispatchEvent(new Event('input')))")


class Chromium(Tab):
    def __init__(self, browser):
        self.page, self.complaints = browser.new_page(), []
        self.page.on("request", lambda request: request.url.startswith("file:") or self.complaints.append(request.url))
        self.page.on("console", lambda message: self.complaints.append(message.text))
        self.page.on("pageerror", lambda error: self.complaints.append(error))

    def open(self, url, width):
        self.page.set_viewport_size({"width": width, "height": 800})
        self.page.goto(url)

    def back(self):
        self.page.go_back()

    def value(self, expression):
        return self.page.evaluate(expression)

    def pdf(self):
        return self.page.pdf()


class Firefox(Tab):
    """Speaks WebDriver BiDi."""

    def __init__(self, socket):
        self.socket, self.ids, self.complaints = socket, count(), []
        self.send("session.new", capabilities={})
        self.send("session.subscribe", events=["log.entryAdded"])
        self.context = self.send("browsingContext.create", type="tab")["context"]

    def send(self, method, **params):
        number = next(self.ids)
        self.socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (message := json.loads(self.socket.recv(timeout=120))).get("id") != number:
            self.complaints.append(message)
        assert message["type"] == "success", message
        return message["result"]

    def open(self, url, width):
        self.send("browsingContext.navigate", context=self.context, url=url, wait="complete")
        self.send("browsingContext.setViewport", context=self.context, viewport={"width": width, "height": 800})

    def back(self):
        self.send("browsingContext.traverseHistory", context=self.context, delta=-1)
        self.value("new Promise(done => document.readyState === 'complete' ? done() : onload = () => done())")

    def value(self, expression):
        wrapped = f"(async () => JSON.stringify(await ({expression}) ?? null))()"
        answer = self.send("script.evaluate", expression=wrapped, target={"context": self.context}, awaitPromise=True)
        assert answer["type"] == "success", answer
        return json.loads(answer["result"]["value"])

    def pdf(self):
        return base64.b64decode(self.send("browsingContext.print", context=self.context)["data"])


@contextmanager
def firefox(profile):
    from websockets.sync.client import connect

    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in PREFERENCES.items())
    (profile / "user.js").write_text("".join(lines))
    command = [need("firefox-esr"), "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(found[0] for line in process.stderr if (found := re.search(r"ws://\S+", line)))
            with connect(f"{address}/session", max_size=None, proxy=None) as socket:
                yield Firefox(socket)
        finally:
            process.kill()
