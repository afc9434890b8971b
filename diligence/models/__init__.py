from diligence.models import amendments, contracts, deletion, recall, records

__all__ = ["amendments", "contracts", "deletion", "recall", "records"]
