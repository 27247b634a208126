"""These functions write a mock batch's state and results as each provider does."""

import json

_ANTHROPIC_ERRORS = {
    400: "invalid_request_error",
    401: "authentication_error",
    403: "permission_error",
    404: "not_found_error",
    429: "rate_limit_error",
}
_RPC_CODES = {400: 3, 401: 16, 403: 7, 404: 5, 429: 8, 503: 14}


def status(job, url):
    return {"openai": _openai_status, "anthropic": _anthropic_status, "google": _gemini_status}[job.provider](
        job, url
    )


def results(job, file):
    """OpenAI alone puts its failures in a second file, `errors`. Gemini leaves out what it did not run."""
    if job.provider == "openai":
        lines = [_openai_line(job, *one) for one in job.results if (one[1] == 200) == (file == "output")]
    elif job.provider == "anthropic":
        lines = [_anthropic_line(job, *one) for one in job.results]
    else:
        lines = [_gemini_line(*one) for one in job.results if one[1]]
    return "".join(json.dumps(line) + "\n" for line in lines).encode()


def _openai_status(job, _):
    answered = sum(code == 200 for _, code, _ in job.results)
    failed = len(job.results) - answered
    return {
        "id": job.id,
        "object": "batch",
        "endpoint": job.route,
        "completion_window": "24h",
        "created_at": int(job.created.timestamp()),
        "status": {"running": "in_progress", "done": "completed"}.get(job.state, job.state),
        "input_file_id": job.input_file,
        "output_file_id": f"output-{job.id}" if answered else None,
        "error_file_id": f"errors-{job.id}" if failed else None,
        "errors": job.error and {"object": "list", "data": [job.error]},
        "request_counts": {"total": len(job.results), "completed": answered, "failed": failed},
    }


def _anthropic_status(job, url):
    running, counts = (
        job.state == "running",
        dict.fromkeys(("succeeded", "errored", "canceled", "expired"), 0),
    )
    for one in job.results:
        counts[_anthropic_line(job, *one)["result"]["type"]] += 1
    return {
        "id": job.id,
        "type": "message_batch",
        "created_at": job.created.isoformat(),
        "processing_status": "in_progress" if running else "ended",
        "request_counts": counts | {"processing": len(job.lines) if running else 0},
        "results_url": None if running else f"{url}/v1/messages/batches/{job.id}/results",
    }


def _gemini_status(job, _):
    state = "SUCCEEDED" if job.state == "done" else job.state.upper()
    about = {"model": job.model, "state": f"BATCH_STATE_{state}", "createTime": job.created.isoformat()}
    if any(code for _, code, _ in job.results):
        about["output"] = {"responsesFile": f"files/output-{job.id}"}
    return {"name": f"batches/{job.id}", "metadata": about}


def _openai_line(job, name, code, body):
    if code is None:
        return {
            "custom_id": name,
            "response": None,
            "error": {"code": f"batch_{job.state}", "message": "Not run."},
        }
    return {"custom_id": name, "response": {"status_code": code, "body": body}, "error": None}


def _anthropic_line(job, name, code, body):
    if code is None:
        result = {"type": "canceled" if job.state == "cancelled" else "expired"}
    elif code == 200:
        result = {"type": "succeeded", "message": body}
    else:
        error = {"type": _ANTHROPIC_ERRORS.get(code, "api_error"), "message": body["error"]["message"]}
        result = {"type": "errored", "error": {"type": "error", "error": error}}
    return {"custom_id": name, "result": result}


def _gemini_line(name, code, body):
    if code == 200:
        return {"key": name, "response": body}
    return {"key": name, "error": {"code": _RPC_CODES.get(code, 13), "message": body["error"]["message"]}}
