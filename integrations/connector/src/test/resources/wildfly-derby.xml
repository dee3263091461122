<?xml version="1.0" encoding="UTF-8"?>
<module xmlns="urn:jboss:module:1.9" name="derby">
  <resources>
    <resource-root path="@base@/stalling.jar"/>
    <resource-root path="@derby@/derby.jar"/>
    <resource-root path="@derby@/derbyshared.jar"/>
    <resource-root path="@derby@/derbytools.jar"/>
  </resources>
  <dependencies>
    <module name="java.se"/>
  </dependencies>
</module>
