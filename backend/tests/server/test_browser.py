import json
import os
import queue
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from deskhand.system.processes import ProcessTree
from tests.support.session import plant

PAGE = """<!doctype html><body><script type="module">
const [server, token] = location.hash.slice(1).split(","), api = `${server}/api/v2`, found = [];
const headers = {Authorization: `Bearer ${token}`};
await fetch(`${api}/auth/cookie`, {method: "POST", headers, credentials: "include"});
found.push(await new Promise((done) => {
  const events = new EventSource(`${api}/conversations/c/events`, {withCredentials: true});
  events.onmessage = (event) => done(JSON.parse(event.data).type);
}));
for (const _ of [1, 2]) found.push(await new Promise((done) => {
  const protocols = ["deskhand", `bearer.${btoa(token).replaceAll("=", "")}`];
  const socket = new WebSocket(`${api.replace("http", "ws")}/socket`, protocols);
  socket.onmessage = () => socket.close(1000);
  socket.onclose = (event) => done([event.code, event.wasClean]);
}));
onmessage = (event) => found.push(event.data);
for (const name of ["a.html", "a.svg"]) await new Promise((onload) => {
  const src = `${api}/conversations/c/files/${name}`;
  document.body.append(Object.assign(document.createElement("iframe"), {onload, src}));
});
setTimeout(() => fetch("/", {method: "POST", body: JSON.stringify(found)}), 200);
</script>"""


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_chromium_streams_closes_cleanly_and_runs_no_served_script(serve, tmp_path, home):
    reports = queue.SimpleQueue()

    class Site(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response_only(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(PAGE.encode())

        def do_POST(self):
            reports.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))

    with ThreadingHTTPServer(("127.0.0.1", 0), Site) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        server = serve("--cors-origin", origin := f"http://127.0.0.1:{site.server_port}")
        server.create()
        script = "<script>parent.postMessage('ran', '*')</script>"
        plant(server.workspace, {"a.html": script, "a.svg": f'<svg xmlns="http://www.w3.org/2000/svg">{script}</svg>'})
        only_loopback = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        flags = ["--headless", "--no-sandbox", "--remote-debugging-port=0", f"--user-data-dir={tmp_path / 'profile'}"]
        command = ["chromium", *flags, *only_loopback, f"{origin}/#{server.url},{server.token}"]
        browser = ProcessTree(command, Path(tmp_path), os.environ, stdin=subprocess.DEVNULL)
        try:
            assert reports.get(timeout=90) == ["connected", [1000, True], [1000, True]]
        finally:
            browser.kill()
            site.shutdown()
    log = (home / "server.log").read_text(encoding="utf-8")
    assert ("ERROR" in log, "files" in log) == (False, False)  # so both files were served
