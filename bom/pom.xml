<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <!-- The build's parent inherits from this POM. The other way round, importers would get our dependencies' versions. -->
  <groupId>io.gangway</groupId>
  <artifactId>gangway-bom</artifactId>
  <version>0.2.0</version>
  <packaging>pom</packaging>
  <description>The versions of Gangway's artifacts, and of nothing else.</description>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>io.gangway</groupId>
        <artifactId>gangway-io</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.gangway</groupId>
        <artifactId>gangway-wal</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.gangway</groupId>
        <artifactId>gangway-checkpoint</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.gangway</groupId>
        <artifactId>gangway-engine</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.gangway</groupId>
        <artifactId>gangway-twophase</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.gangway</groupId>
        <artifactId>gangway-cluster</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.gangway</groupId>
        <artifactId>gangway-cli</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.gangway</groupId>
        <artifactId>gangway-jta</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.gangway</groupId>
        <artifactId>gangway-spring-boot</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.gangway</groupId>
        <artifactId>gangway-connector</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.gangway</groupId>
        <artifactId>gangway-connector</artifactId>
        <version>${project.version}</version>
        <type>rar</type>
      </dependency>
      <dependency>
        <groupId>io.gangway</groupId>
        <artifactId>gangway-chronicle</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <!-- The plugins that also run on this module. -->
    <pluginManagement>
      <plugins>
        <plugin>
          <groupId>com.diffplug.spotless</groupId>
          <artifactId>spotless-maven-plugin</artifactId>
          <version>3.11.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-clean-plugin</artifactId>
          <version>3.5.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-install-plugin</artifactId>
          <version>3.1.4</version>
        </plugin>
        <plugin>
          <artifactId>maven-deploy-plugin</artifactId>
          <version>3.1.4</version>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>
</project>
