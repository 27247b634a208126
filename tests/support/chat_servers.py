"""Mocks of Slack, Telegram and Discord on loopback. Each refuses what its service is known to refuse."""

import html
import json
import re

from tests.support.webhook_server import WebhookServer

SLACK_HOOK, SLACK_BOT = "T0AAAAAAA/B0BBBBBBB/cCc1cCc2cCc3cCc4cCc5cCc6", "xoxb-1234-5678-aBcDeFgH1jKl"
TELEGRAM_BOT = "123456789:AAbbCCdd11eeFF22ggHH"
DISCORD_HOOK = "1122334455/dIsC0rdT0kenAbc123"
_TELEGRAM_TAG = re.compile(r"<(b|i|u|s|code|pre|a)(?: href=\"[^\"<>]*\")?>([^<>]*)</\1>")


def units(text):
    return len(text.encode("utf-16-le")) // 2


class SlackServer(WebhookServer):
    """It has an incoming webhook, and the part of the Web API that a bot needs to post and to upload."""

    address = f"https://hooks.slack.com/services/{SLACK_HOOK}"
    may_upload = True

    def answer(self, posted):
        if posted.path.startswith("/services/"):
            if posted.path != f"/services/{SLACK_HOOK}":
                return 403, "invalid_token"
            return (200, "ok") if self._valid(posted.json) else (400, "invalid_attachments")
        if posted.path == "/upload":
            return 200, f"OK - {len(posted.body)}"
        found = self._api(posted)
        return 200, json.dumps({"ok": "error" not in found} | found)

    def _api(self, posted):
        if posted.headers["Authorization"] != f"Bearer {SLACK_BOT}":
            return {"error": "invalid_auth"}
        if posted.path == "/api/chat.postMessage":
            if posted.json["channel"] != "#research":
                return {"error": "channel_not_found"}
            return {"channel": "C1"} if self._valid(posted.json) else {"error": "invalid_blocks"}
        if not self.may_upload:
            return {"error": "missing_scope"}
        if posted.path.startswith("/api/files.getUploadURLExternal"):
            return {"file_id": "F1", "upload_url": f"{self.url}/upload"}
        return {"files": posted.json["files"]}

    def _valid(self, payload):
        limits = {"header": 150, "section": 3000}
        blocks = payload["attachments"][0]["blocks"]
        return all(0 < units(block["text"]["text"]) <= limits[block["type"]] for block in blocks)


class TelegramServer(WebhookServer):
    """It knows one bot, and the chats 42 and 43."""

    address = f"tgram://{TELEGRAM_BOT}/42"

    def answer(self, posted):
        if not posted.path.startswith(f"/bot{TELEGRAM_BOT}/"):
            return 401, json.dumps({"ok": False, "description": "Unauthorized"})
        if posted.path.endswith("/sendMessage") and (fault := self._fault(posted.json)):
            return 400, json.dumps({"ok": False, "description": f"Bad Request: {fault}"})
        return 200, '{"ok": true}'

    def _fault(self, payload):
        if str(payload["chat_id"]) not in ("42", "43"):
            return "chat not found"
        outside_tags = _TELEGRAM_TAG.sub(r"\2", payload["text"])
        if payload["parse_mode"] != "HTML" or re.search(r"[<>]|&(?!lt;|gt;|amp;|quot;|#\d+;)", outside_tags):
            return "can't parse entities"
        return None if 0 < units(html.unescape(outside_tags)) <= 4096 else "message is too long"


class DiscordServer(WebhookServer):
    address = f"discord://{DISCORD_HOOK}"

    def answer(self, posted):
        if posted.path != f"/{DISCORD_HOOK}":
            return 401, '{"message": "Invalid Webhook Token"}'
        is_text = posted.headers["Content-Type"].startswith("application/json")
        if is_text and not 0 < units(posted.json["content"]) <= 2000:
            return 400, '{"message": "Invalid Form Body"}'
        return 200, "{}"
