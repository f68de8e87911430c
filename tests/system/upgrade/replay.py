"""Send recorded requests to an installation. The fixture generator and the upgrade tests share this code."""

import csv
import html
import io
import re

from tests.support.installation import HttpClient, wait_until

PASSWORD = "upgrade-fixture-password"
# With the default retention, the stored run reports would be cleared 30 days after the fixture was generated.
ENVIRONMENT = {"OFFERENGINE_KEEP_DAYS": "0", "OFFERENGINE_DIRECT_KEYS": "2"}


def log_in_user(base_url, username):
    """Return a client with an admin session for `username`."""
    client = HttpClient(base_url)
    login_url = f"{base_url}/admin/login/"
    client.get(login_url)
    form = {"username": username, "password": PASSWORD, "csrfmiddlewaretoken": client.cookies["csrftoken"]}
    response = client.post(login_url, data=form, allow_redirects=False)
    assert response.status_code == 302, f"Login as {username} returned {response.status_code}."
    client.headers["X-CSRFToken"] = client.cookies["csrftoken"]
    return client


def wait_for_run(client, run_id):
    """Return the run `run_id` once it has succeeded or failed."""

    def get_finished_run():
        run = client.get(f"runs/{run_id}").json()
        return run if run["status"] in ("SUCCEEDED", "FAILED") else None

    return wait_until(get_finished_run, 90)


def parse_body(response):
    """Return a JSON body, the rows of a CSV body, or the visible text of an HTML body."""
    content_type = response.headers.get("Content-Type", "")
    if not response.content:
        return None
    if "json" in content_type:
        return response.json(parse_float=str)  # Strings keep the two decimals of an amount.
    if "csv" in content_type:
        return list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"))))
    text = re.sub(r"<(script|style)\b.*?</\1>|<[^>]*>", " ", response.text, flags=re.DOTALL)
    return " ".join(html.unescape(text).split())


class Replayer:
    """Sends requests as named principals: an entry of `api_keys`, or else the username of an admin user."""

    def __init__(self, base_url, api_keys):
        self.base_url = base_url
        self.clients = {name: HttpClient(base_url, key) for name, key in api_keys.items()}

    def get_client(self, principal):
        if principal not in self.clients:
            self.clients[principal] = log_in_user(self.base_url, principal)
        return self.clients[principal]

    def send_request(self, request):
        """Return the status and body of the response to `request`. For a 202, the body is the finished run."""
        client = self.get_client(request["principal"])
        method, path = request["line"].split(" ", 1)
        response = client.request(
            method,
            self.base_url + path if path.startswith("/") else path,
            json=request.get("json"),
            data=request.get("form"),
            files={file_type: (f"{file_type}.csv", content) for file_type, content in request.get("files", {}).items()},
            allow_redirects=False,
        )
        if response.status_code == 202:
            return {"status": 202, "body": wait_for_run(client, response.json()["trackingId"])}
        if response.status_code == 302 and (run_id := find_run_id(response.headers["Location"])):
            return {"status": 302, "body": wait_for_run(client, run_id)}
        return {"status": response.status_code, "body": parse_body(response)}


def find_run_id(url):
    match = re.search(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", url)
    return match and match[0]
