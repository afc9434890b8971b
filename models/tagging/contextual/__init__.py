"""The tagger that a project trains: a BiLSTM-CRF over a frozen encoder's vectors, sparse terms and the starter's view.

A second, small BiLSTM-CRF does without the encoder. It answers where it is sure, and alone where there is no encoder.
"""
