"""From the picture of a page to lines of text. Import these modules late: OpenCV and Tesseract load slowly."""
