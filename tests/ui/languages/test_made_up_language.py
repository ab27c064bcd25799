import os
import subprocess
import sys
from pathlib import Path

from inglenook.common.paths import Home
from tests.support.made_up_language import NAME, write_catalogue


def test_no_page_has_english_or_clipped_words_and_programs_get_english(tmp_path):
    """In a process of its own, since the language is settled as one starts."""
    write_catalogue(Home(tmp_path).translations)
    tour = [sys.executable, "-m", "pytest", "-q", "--tb=short", Path(__file__).with_name("tour.py")]
    own = os.environ | {"TOUR_LANGUAGE": NAME, "TOUR_HOME": str(tmp_path)}
    done = subprocess.run(tour, env=own, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout
