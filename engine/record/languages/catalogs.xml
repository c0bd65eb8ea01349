<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/oasis">
    <file>en.mo</file>
    <file>de.mo</file>
    <file>fr.mo</file>
    <file>es.mo</file>
    <file>it.mo</file>
    <file>nl.mo</file>
    <file>pl.mo</file>
  </gresource>
</gresources>
