<?xml version="1.0" encoding="UTF-8"?>
<!-- The files of this folder that are built into the library. -->
<gresources>
  <gresource prefix="/oasis">
    <file>masks/head.safetensors</file>
    <file>detector/ranges.safetensors</file>
    <file>detector/scores.safetensors</file>
  </gresource>
</gresources>
