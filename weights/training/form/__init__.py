"""Calibration of the answers to forms."""
