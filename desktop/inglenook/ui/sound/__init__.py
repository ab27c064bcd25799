"""Playing, recording and speaking. Qt's sound libraries load at first use."""
