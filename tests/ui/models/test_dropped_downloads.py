from tests.support import exports


def ending(app):
    app.wait(lambda: app.client.transfers.ending and not app.client.transfers.job)
    app.settle()
    assert app.composer.chips.chips == []
    return app.pane.transfer.notice.label.text()


def test_claudes_manifest_alone_says_what_to_download(app, tmp_path):
    manifest, *_ = exports.claude_downloads(tmp_path)
    app.drop(manifest)
    assert "Download and import “conversations-000.zip”" in ending(app)


def test_all_that_was_downloaded_from_claude_and_openai_can_be_dropped(app, tmp_path):
    app.drop(*exports.claude_downloads(tmp_path), exports.privacy_portal_zip(tmp_path))
    assert ending(app) == "Imported 3 chats. Skipped 1 item."
