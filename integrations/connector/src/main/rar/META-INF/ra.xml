<?xml version="1.0" encoding="UTF-8"?>
<connector xmlns="https://jakarta.ee/xml/ns/jakartaee" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="https://jakarta.ee/xml/ns/jakartaee https://jakarta.ee/xml/ns/jakartaee/connector_2_1.xsd"
    version="2.1" metadata-complete="true">
  <display-name>Gangway</display-name>
  <vendor-name>Gangway</vendor-name>
  <eis-type>Key-value store</eis-type>
  <resourceadapter-version>${project.version}</resourceadapter-version>
  <resourceadapter>
    <resourceadapter-class>io.gangway.connector.GangwayAdapter</resourceadapter-class>
    <outbound-resourceadapter>
      <connection-definition>
        <managedconnectionfactory-class>io.gangway.connector.ManagedStoreFactory</managedconnectionfactory-class>
        <config-property>
          <description>The store's absolute directory. Required.</description>
          <config-property-name>directory</config-property-name>
          <config-property-type>java.lang.String</config-property-type>
        </config-property>
        <config-property>
          <description>Size of the page cache.</description>
          <config-property-name>cacheBytes</config-property-name>
          <config-property-type>java.lang.Long</config-property-type>
        </config-property>
        <config-property>
          <description>Size of the write buffer.</description>
          <config-property-name>writeBufferBytes</config-property-name>
          <config-property-type>java.lang.Long</config-property-type>
        </config-property>
        <config-property>
          <description>Budget of the log on disk.</description>
          <config-property-name>maxLogBytes</config-property-name>
          <config-property-type>java.lang.Long</config-property-type>
        </config-property>
        <config-property>
          <description>Most that one transaction may write.</description>
          <config-property-name>maxTransactionBytes</config-property-name>
          <config-property-type>java.lang.Long</config-property-type>
        </config-property>
        <config-property>
          <description>Longest time between checkpoints while there are changes.</description>
          <config-property-name>checkpointIntervalMillis</config-property-name>
          <config-property-type>java.lang.Long</config-property-type>
        </config-property>
        <config-property>
          <description>Longest wait for a locked key.</description>
          <config-property-name>lockTimeoutMillis</config-property-name>
          <config-property-type>java.lang.Long</config-property-type>
        </config-property>
        <config-property>
          <description>FDATASYNC, FSYNC, DSYNC or DIRECT.</description>
          <config-property-name>syncMethod</config-property-name>
          <config-property-type>java.lang.String</config-property-type>
        </config-property>
        <config-property>
          <description>Whether to create the store if the directory has none.</description>
          <config-property-name>createIfMissing</config-property-name>
          <config-property-type>java.lang.Boolean</config-property-type>
        </config-property>
        <config-property>
          <description>Absolute directory that receives every commit, for restores to any moment.</description>
          <config-property-name>archive</config-property-name>
          <config-property-type>java.lang.String</config-property-type>
        </config-property>
        <config-property>
          <description>Whether JMX, and so the gangway tool, may read keys and values.</description>
          <config-property-name>inspectable</config-property-name>
          <config-property-type>java.lang.Boolean</config-property-type>
        </config-property>
        <connectionfactory-interface>io.gangway.connector.StoreConnectionFactory</connectionfactory-interface>
        <connectionfactory-impl-class>io.gangway.connector.ManagedStoreFactory$Factory</connectionfactory-impl-class>
        <connection-interface>io.gangway.connector.StoreConnection</connection-interface>
        <connection-impl-class>io.gangway.connector.Handle</connection-impl-class>
      </connection-definition>
      <transaction-support>XATransaction</transaction-support>
      <reauthentication-support>false</reauthentication-support>
    </outbound-resourceadapter>
  </resourceadapter>
</connector>
