import sys

from inglenook.cli import main

sys.exit(main())
