<?xml version="1.0" encoding="UTF-8"?>
<!-- The files of this folder that are built into the library. -->
<gresources>
  <gresource prefix="/oasis">
    <file>masks/head.safetensors</file>
    <file>detector/ranges.safetensors</file>
    <file>detector/scores.safetensors</file>
    <file>forms/calibration.safetensors</file>
    <file>text/finder.safetensors</file>
    <file>text/letters.safetensors</file>
    <file>text/reader.safetensors</file>
    <file>vlm/balances.safetensors</file>
    <file>vlm/scenery.safetensors</file>
  </gresource>
</gresources>
