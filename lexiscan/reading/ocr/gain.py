"""Say cheaply whether OCR would gain any text from a picture."""


def looks_like_print(samples: bytes, width: int) -> bool:
    """Tell a pasted clause from a logo or a photograph: print is mostly paper, crossed by many thin strokes."""
    sample = sorted(samples[::37])
    paper = sample[len(sample) * 3 // 4]
    ink = samples.translate(bytes(level < 0.75 * paper for level in range(256)))
    strokes = [ink.count(b"\0\1", start, start + width) for start in range(0, len(ink), width)]
    return sum(count >= 15 for count in strokes) >= 6 and ink.count(1) < min(3.5 * sum(strokes), 0.3 * len(ink))
