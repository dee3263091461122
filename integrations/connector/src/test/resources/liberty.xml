<?xml version="1.0" encoding="UTF-8"?>
<server>
  <featureManager>
    <feature>connectors-2.1</feature>
    <feature>jdbc-4.3</feature>
    <feature>jndi-1.0</feature>
    <feature>servlet-6.0</feature>
  </featureManager>
  <httpEndpoint id="defaultHttpEndpoint" host="127.0.0.1" httpPort="@port@" httpsPort="-1"/>
  <transaction recoverOnStartup="true" heuristicRetryInterval="5s"/>

  <library id="derby">
    <fileset dir="@derby@"/>
    <file name="@base@/stalling.jar"/>
  </library>
  <dataSource id="derby" jndiName="jdbc/derby" type="javax.sql.XADataSource">
    <jdbcDriver libraryRef="derby" javax.sql.XADataSource="io.gangway.connector.app.StallingDataSource"/>
    <properties databaseName="@base@/derby"/>
  </dataSource>

  <!-- Deployed: the test undeploys by removing everything from here on. -->
  <resourceAdapter id="gangway" location="@base@/gangway.rar"/>
  <connectionFactory id="store" jndiName="eis/gangway">
    <properties.gangway directory="@base@/store" lockTimeoutMillis="30000"/>
  </connectionFactory>
  <webApplication location="@base@/bank.war">
    <classloader classProviderRef="gangway"/>
  </webApplication>
</server>
