"""The BiLSTM-CRF: torch trains it, ONNX Runtime and NumPy run it."""
