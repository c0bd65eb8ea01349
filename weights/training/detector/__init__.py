"""Calibration of the published detector."""
