<?xml version="1.0" encoding="UTF-8"?>
<server xmlns="urn:jboss:domain:community:20.0">
  <extensions>
    <extension module="org.jboss.as.connector"/>
    <extension module="org.jboss.as.deployment-scanner"/>
    <extension module="org.jboss.as.ee"/>
    <extension module="org.jboss.as.naming"/>
    <extension module="org.jboss.as.transactions"/>
    <extension module="org.wildfly.extension.bean-validation"/>
    <extension module="org.wildfly.extension.elytron"/>
    <extension module="org.wildfly.extension.io"/>
    <extension module="org.wildfly.extension.undertow"/>
  </extensions>
  <system-properties>
    <property name="com.arjuna.ats.arjuna.recovery.periodicRecoveryPeriod" value="5"/>
    <property name="com.arjuna.ats.arjuna.recovery.recoveryBackoffPeriod" value="1"/>
  </system-properties>
  <profile>
    <subsystem xmlns="urn:jboss:domain:resource-adapters:7.1">
      <resource-adapters>
        <resource-adapter id="gangway">
          <archive>gangway.rar</archive>
          <transaction-support>XATransaction</transaction-support>
          <connection-definitions>
            <connection-definition class-name="io.gangway.connector.ManagedStoreFactory"
                jndi-name="java:/eis/gangway" pool-name="gangway">
              <config-property name="directory">@base@/store</config-property>
              <config-property name="lockTimeoutMillis">30000</config-property>
              <recovery>
                <recover-credential user-name="unused" password="unused"/>
              </recovery>
            </connection-definition>
          </connection-definitions>
        </resource-adapter>
        <resource-adapter id="local">
          <archive>gangway.rar</archive>
          <transaction-support>LocalTransaction</transaction-support>
          <connection-definitions>
            <connection-definition class-name="io.gangway.connector.ManagedStoreFactory"
                jndi-name="java:/eis/local" pool-name="local">
              <config-property name="directory">@base@/local</config-property>
            </connection-definition>
          </connection-definitions>
        </resource-adapter>
      </resource-adapters>
    </subsystem>
    <subsystem xmlns="urn:jboss:domain:datasources:7.2">
      <datasources>
        <xa-datasource jndi-name="java:/jdbc/derby" pool-name="derby">
          <xa-datasource-property name="DatabaseName">@base@/derby</xa-datasource-property>
          <xa-datasource-class>io.gangway.connector.app.StallingDataSource</xa-datasource-class>
          <driver>derby</driver>
          <security user-name="unused" password="unused"/>
        </xa-datasource>
        <drivers>
          <driver name="derby" module="derby"/>
        </drivers>
      </datasources>
    </subsystem>
    <subsystem xmlns="urn:jboss:domain:transactions:6.0">
      <core-environment node-identifier="bank">
        <process-id>
          <uuid/>
        </process-id>
      </core-environment>
      <recovery-environment socket-binding="unused-recovery" status-socket-binding="unused-status"
          recovery-listener="false"/>
    </subsystem>
    <subsystem xmlns="urn:jboss:domain:jca:6.0">
      <archive-validation enabled="true" fail-on-error="true" fail-on-warn="true"/>
      <default-workmanager>
        <short-running-threads>
          <core-threads count="2"/>
          <queue-length count="2"/>
          <max-threads count="2"/>
        </short-running-threads>
      </default-workmanager>
      <cached-connection-manager/>
    </subsystem>
    <subsystem xmlns="urn:jboss:domain:undertow:community:14.0">
      <byte-buffer-pool name="default"/>
      <buffer-cache name="default"/>
      <server name="default-server">
        <http-listener name="default" socket-binding="http"/>
        <host name="default-host"/>
      </server>
      <servlet-container name="default"/>
    </subsystem>
    <subsystem xmlns="urn:jboss:domain:deployment-scanner:2.0">
      <deployment-scanner path="deployments" relative-to="jboss.server.base.dir" scan-interval="1000"/>
    </subsystem>
    <subsystem xmlns="urn:jboss:domain:io:4.0" default-worker="default">
      <worker name="default"/>
    </subsystem>
    <subsystem xmlns="urn:jboss:domain:bean-validation:1.0"/>
    <subsystem xmlns="urn:jboss:domain:ee:6.0"/>
    <subsystem xmlns="urn:jboss:domain:naming:2.0"/>
    <subsystem xmlns="urn:wildfly:elytron:community:18.0"/>
  </profile>
  <interfaces>
    <interface name="loopback">
      <inet-address value="127.0.0.1"/>
    </interface>
  </interfaces>
  <socket-binding-group name="sockets" default-interface="loopback">
    <socket-binding name="http" port="@port@"/>
    <socket-binding name="unused-recovery" port="0"/>
    <socket-binding name="unused-status" port="0"/>
  </socket-binding-group>
</server>
