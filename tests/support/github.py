"""A stand-in for GitHub Actions on loopback, after GitHub's published description of its API."""

import hashlib
import json
import re
from datetime import UTC, datetime, timedelta
from itertools import count
from urllib.parse import parse_qsl, urlencode, urlsplit

from support.buckets import LoopbackServer, Reply
from support.runs import packed

TOKEN, REPOSITORY, WORKFLOW = "test-token-value", "team/ops", "nightly.yml"
SITE = f"https://github.example.com/{REPOSITORY}"


def junit(**outcomes):
    cases = "".join(
        f'<testcase classname="test_ops" name="{name}">{f"<failure message={why!r}/>" if why else ""}</testcase>'
        for name, why in outcomes.items()
    )
    return f'<testsuite name="pytest" tests="{len(outcomes)}">{cases}</testsuite>'


def _stamp(when):
    return when.strftime("%Y-%m-%dT%H:%M:%SZ")


class GitHubStandIn(LoopbackServer):
    """Pages hold two items. Downloads come from a second server, which refuses the token."""

    def __init__(self):
        self.runs, self.jobs, self.artifacts, self.blobs, self.meddle = [], {}, {}, {}, None
        self._ids = count(7_000_000)
        self.storage = LoopbackServer(lambda request: self._through(request, self._blob))
        super().__init__(lambda request: self._through(request, self._api))

    def __exit__(self, *exception):
        self.storage.__exit__()
        super().__exit__()

    @property
    def variables(self):
        return {"GITHUB_API_URL": f"{self.url}/api/v3", "GITHUB_TOKEN": TOKEN, "NO_PROXY": "*"}

    def night(self, day, jobs, **fields):
        """`jobs` gives each job's tests, as for `junit`."""
        run_id, created = next(self._ids), _stamp(datetime(2026, 3, day, 18, tzinfo=UTC))
        run = {"id": run_id, "run_attempt": 0, "status": "completed", "event": "schedule", "created_at": created}
        run |= {"head_sha": f"{day:02}" + "ab" * 19, "head_branch": "main", "html_url": f"{SITE}/actions/runs/{run_id}"}
        self.runs.insert(0, run := run | fields)
        self.jobs[run_id], self.artifacts[run_id] = [], []
        return self.attempt(run, jobs)

    def attempt(self, run, jobs):
        """The jobs that it does not repeat are listed again, with new ids and their old times."""
        listed, number = self.jobs[run["id"]], run["run_attempt"] + 1
        start = datetime.fromisoformat(run["created_at"]) + timedelta(hours=20 * (number - 1))
        run |= {"run_attempt": number, "run_started_at": _stamp(start)}
        kept = [job for job in listed if job["run_attempt"] == number - 1 and job["name"] not in jobs]
        listed += [job | {"id": next(self._ids), "run_attempt": number} for job in kept]
        for index, (name, tests) in enumerate(jobs.items()):
            job_id, artifact_id, failed = next(self._ids), next(self._ids), any(tests.values())
            listed.append(
                {"id": job_id, "name": name, "run_attempt": number, "conclusion": "failure" if failed else "success"}
                | {"started_at": _stamp(start), "completed_at": _stamp(start + timedelta(hours=1))}
                | {"runner_name": f"npu-{index}", "html_url": f"{run['html_url']}/job/{job_id}"}
            )
            lines = ["##[group]Run pytest", *["##[error]Process completed with exit code 1."] * failed]
            lines += [f"Artifact ID is {artifact_id}", "Cleaning up orphan processes"]
            self.blobs[job_id] = "".join(f"{_stamp(start)[:-1]}.0000000Z {line}\n" for line in lines).encode()
            self.blobs[artifact_id] = content = packed({"junit.xml": junit(**tests)}, "zip")
            self.artifacts[run["id"]].append(
                {"id": artifact_id, "name": f"out-{index}", "size_in_bytes": len(content), "expired": False}
                | {"digest": f"sha256:{hashlib.sha256(content).hexdigest()}"}
                | {"created_at": _stamp(start + timedelta(minutes=50))}
            )
        return run

    def _through(self, request, answer):
        return self.meddle(request, answer) if self.meddle else answer(request)

    def _api(self, request):
        if request.headers.get("authorization") != f"Bearer {TOKEN}":
            return Reply(401, b'{"message": "Bad credentials"}')
        url = urlsplit(request.target)
        query = dict(parse_qsl(url.query))
        path = re.sub(f"^/api/v3/(repos/{REPOSITORY}|repositories/1)/actions/", "", url.path)
        match path.split("/"):
            case ["workflows", workflow, "runs"] if workflow == WORKFLOW:
                wanted = {"status": query.get("status"), "head_branch": query.get("branch")}
                runs = [run for run in self.runs if all(value in (None, run[key]) for key, value in wanted.items())]
                return self._page(path, query, "workflow_runs", runs)
            case ["runs", run_id, "jobs"]:
                latest = max(job["run_attempt"] for job in self.jobs[int(run_id)])
                jobs = [j for j in self.jobs[int(run_id)] if query.get("filter") == "all" or j["run_attempt"] == latest]
                return self._page(path, query, "jobs", jobs)
            case ["runs", run_id, "artifacts"]:
                return self._page(path, query, "artifacts", self.artifacts[int(run_id)])
            case ["artifacts", number, "zip"] | ["jobs", number, "logs"]:
                location = {"location": f"{self.storage.url}/{number}?sig=signed"}
                return Reply(302, headers=location) if int(number) in self.blobs else Reply(410)
        return Reply(404, b'{"message": "Not Found"}')

    def _page(self, path, query, field, items):
        page = int(query.get("page", 1))
        following = f"{self.url}/api/v3/repositories/1/actions/{path}?{urlencode(query | {'page': page + 1})}"
        body = json.dumps({"total_count": len(items), field: items[2 * page - 2 : 2 * page]}).encode()
        return Reply(200, body, {"link": f'<{following}>; rel="next"'} if items[2 * page :] else {})

    def _blob(self, request):
        if "authorization" in request.headers:
            return Reply(403)
        content = self.blobs[int(urlsplit(request.target).path[1:])]
        start = re.fullmatch(r"bytes=(\d+)-", request.headers.get("range", ""))
        return Reply(206, content[int(start[1]) :]) if start else Reply(200, content)
