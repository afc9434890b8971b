"""Reading values out of text, whatever role they play: numbers, dates, durations, amounts, places and names."""
