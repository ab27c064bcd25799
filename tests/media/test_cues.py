from inglenook.media.audio.cues import cues_of, written_as

TRANSCRIPT = "[0:00] Good morning.\n[0:02] Tea <or> coffee?\n[1:01:05] Goodbye."
TIMES = [(0.25, 1.8), (2.0, 3.5), (3665.1, 3666.0)]


def test_subtitles_have_the_exact_times():
    cues = cues_of(TRANSCRIPT, TIMES)
    assert written_as("srt", cues) == (
        "1\n00:00:00,250 --> 00:00:01,800\nGood morning.\n\n"
        "2\n00:00:02,000 --> 00:00:03,500\nTea <or> coffee?\n\n"
        "3\n01:01:05,100 --> 01:01:06,000\nGoodbye.\n"
    )
    assert written_as("vtt", cues).startswith("WEBVTT\n\n1\n00:00:00.250 --> 00:00:01.800\nGood")
    assert "Tea &lt;or&gt; coffee?" in written_as("vtt", cues)


def test_text_breaks_at_pauses_with_or_without_them():
    for times in (TIMES, []):
        text = written_as("txt", cues_of(TRANSCRIPT, times))
        assert text == "Good morning. Tea <or> coffee?\n\nGoodbye.\n"


def test_a_corrected_transcript_with_lines_of_its_own_keeps_them_in_order():
    cues = cues_of("A note.\n[0:09] One.\nTwo.\nTrack 2:\n[0:00] Drei.", [])
    assert [(c.words, c.track) for c in cues] == [
        ("A note.", 0),
        ("One.", 0),
        ("Two.", 0),
        ("Drei.", 1),
    ]
    assert all(each.start < each.end for each in cues) and cues[2].start == cues[1].end
