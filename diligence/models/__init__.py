from diligence.models import contracts, deletion, recall, records

__all__ = ["contracts", "deletion", "recall", "records"]
