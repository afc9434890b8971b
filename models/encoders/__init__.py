"""Pretrained contextual encoders: fetching one, converting it to int8 ONNX, and keeping the vectors that it makes."""
