"""Rules that veto a mention pair whose dates, names, numbers, polarity or modality conflict."""
