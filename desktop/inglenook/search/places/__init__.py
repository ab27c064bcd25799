"""The parts of documents that a question names: a page, a chapter, a numbered file or a day."""
