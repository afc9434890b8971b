"""The transformer tagger: any Hugging Face encoder under a CRF, served as an int8 ONNX graph."""
