"""The vision-language model: its reference, its calibration, and the scenery head."""
