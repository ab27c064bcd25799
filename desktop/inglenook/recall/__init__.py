"""Finding what bears on a question: in other chats, in a long document, or on the web."""
