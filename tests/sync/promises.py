"""What the people in the simulation did, and so what must be there, or gone, at its end.

Each text is unique. A chat is known by when it began, which a chat that takes its place shares.
"""

from collections import defaultdict


class Promises:
    def __init__(self):
        self.kept = {}  # each text that nobody who had it has deleted, with its chat
        self.written = defaultdict(set)  # all texts, by chat
        self.deletions = []  # each with its chat, and the texts that its deleter had
        self.deleted = set()  # ids of chats
        self.replaced = set()  # a chat's id, a title that someone saw, and what they changed it to
        self.files = {}  # the digest of the file that a text has
        self.settled = set()  # answers that have been edited or deleted

    def write(self, chat, *texts):
        self.kept |= dict.fromkeys(texts, chat.created_at)
        self.written[chat.created_at].update(texts)

    def edit(self, chat, old, new):
        self.kept.pop(old, None)
        self.written[chat.created_at].discard(old)
        self.settled |= {old, new}
        self.write(chat, new)

    def unwrite(self, *texts):
        """An edit and a deletion of one message are rivals, and either may win."""
        for text in texts:
            self.settled.add(text)
            self.kept.pop(text, None)
            self.kept.pop(edited(text), None)

    def delete(self, chat, texts):
        self.deleted.add(chat.id)
        self.deletions.append((chat.created_at, texts))
        for text in texts:
            self.kept.pop(text, None)

    def keep_only(self, texts, chats, deleted, titles):
        """Going back to a copy may wipe out the only trace of something. Sync cannot help that."""
        self.kept = {t: chat for t, chat in self.kept.items() if t in texts and chat in chats}
        self.deleted &= deleted
        self.replaced = {each for each in self.replaced if each[2] in titles}

    def check(self, rows):
        said = {row["content"] for row in rows["messages"]}
        lost = self.kept.keys() - said - {row["text"] for row in rows["memories"]}
        assert not lost, f"Lost: {sorted(lost)}"
        threads = rows["threads"]
        assert not self.deleted & {thread["id"] for thread in threads}
        assert not {each[:2] for each in self.replaced} & {(t["id"], t["title"]) for t in threads}
        contested = {chat for chat, had in self.deletions if self.written[chat] - had}
        assert {t["created_at"] for t in threads if t["origin"]} <= contested, "Brought back"


def edited(text):
    return f"{text}, edited"
