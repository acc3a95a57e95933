"""A person and their programs at a real server, over HTTP."""

import re

import numpy as np
import pandas as pd
import requests

from tests.server import PASSWORD, wait_for

# Fits of `noise()`: one of a few seconds, and one that no test waits for.
LONG = {"params": {"cv": 100}, "validation": {"validation": "kfold", "folds": 2}}
ENDLESS = {"params": {"cv": 100}, "validation": {"validation": "kfold", "folds": 100}}
FULLY_GROWN = {"params": {"prune": "none", "min_samples_leaf": 1}, "validation": {"validation": "none"}}


def noise(rows=30_000):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.random((rows, 8)).round(4), columns=[*"abcdefgh"])
    table["y"] = np.where(table["a"] + random.random(rows) > 1, "yes", "no")
    return table.to_csv(index=False).encode()


def wide():
    """800 KB, in 5,000 columns."""
    digits = np.random.default_rng(0).integers(10, size=(77, 5_000))
    return pd.DataFrame(digits).add_prefix("c").to_csv(index=False).encode()


class Person:
    def __init__(self, url, token=None):
        self.url, self.token, self.session = url, token, requests.Session()
        self.session.trust_env = False  # no proxy

    def sign_up(self, link, name="first"):
        self.submit(link, username=name, password1=PASSWORD, password2=PASSWORD)
        page = self.submit(f"{self.url}/account/tokens/", name="tests", can_write=1)
        self.token = re.search(r"rw_[\w-]+", page.text)[0]
        self.team = self.get("/teams")["items"][0]["id"]
        return self

    def submit(self, url, form_at=None, **fields):
        self.session.get(form_at or url, timeout=120).raise_for_status()
        fields["csrfmiddlewaretoken"] = self.session.cookies["rulewood_csrf"]
        return self.session.post(url, fields, timeout=120)

    def send(self, method, path, **more):
        # A new connection each time, since tests restart the server.
        headers = {"Authorization": f"Bearer {self.token}", "Connection": "close"}
        return self.session.request(method, f"{self.url}/api{path}", headers=headers, timeout=600, **more)

    def call(self, method, path, **more):
        answer = self.send(method, path, **more)
        assert answer.ok, answer.text
        return answer

    def get(self, path):
        return self.call("GET", path).json()

    def post(self, path, **body):
        return self.call("POST", path, json=body).json()

    def upload(self, content):
        table = self.call("POST", f"/teams/{self.team}/tables", files={"file": ("table.csv", content)}).json()
        assert not table["job"] or self.ended(table["job"])["state"] == "done"
        return table["id"]

    def import_model(self, content):
        fields = {"csrfmiddlewaretoken": self.session.cookies["rulewood_csrf"]}
        files = {"model_file": ("model.json", content)}
        return self.session.post(f"{self.url}/teams/{self.team}/import/", fields, files=files, timeout=120)

    def fit(self, table, target="y", **body):
        return self.post(f"/tables/{table}/fit", roles={"target": target}, **body)["id"]

    def midway(self, job, attempt=1):
        """Wait until the tree is being grown."""
        now = self._until(job, lambda now: now["attempts"] == attempt and now["progress"] >= 0.05)
        assert now["state"] == "running", now
        return job

    def ended(self, job):
        return self._until(job, lambda now: False)

    def fitted(self, table, target="y", **body):
        job = self.ended(self.fit(table, target, **body))
        assert job["state"] == "done", job["error"]
        return job["model"]

    def scored(self, model, content):
        path = f"/models/{model}/revisions/latest/score-file"
        job = self.ended(self.call("POST", path, files={"file": ("new.csv", content)}).json()["id"])
        assert job["state"] == "done", job["error"]
        return self.call("GET", job["file"].removeprefix("/api")).content

    def count_models(self):
        return self.get(f"/teams/{self.team}/models")["count"]

    def _until(self, job, is_enough):
        def look():
            now = self.get(f"/jobs/{job}")
            return (now["state"] not in ("queued", "running") or is_enough(now)) and now

        return wait_for(look)
