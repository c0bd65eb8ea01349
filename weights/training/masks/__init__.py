"""The mask head: labels, cached features, training and export."""
