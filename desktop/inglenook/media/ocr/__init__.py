"""Reading the print in a picture, on this computer, with PP-OCR."""
