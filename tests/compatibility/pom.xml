<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.gangway</groupId>
    <artifactId>gangway-parent</artifactId>
    <version>0.2.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>gangway-compatibility-tests</artifactId>
  <description>Opens the files of each format version, and checks the names that each release offered.</description>

  <properties>
    <unpublished>true</unpublished>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.gangway</groupId>
      <artifactId>gangway-cluster</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.gangway</groupId>
      <artifactId>gangway-cli</artifactId>
      <scope>test</scope>
    </dependency>
    <!-- Only the metadata of its properties is read. -->
    <dependency>
      <groupId>io.gangway</groupId>
      <artifactId>gangway-spring-boot</artifactId>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>tools.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
      <version>3.3.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.gangway</groupId>
      <artifactId>gangway-twophase</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.gangway</groupId>
      <artifactId>gangway-io</artifactId>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.gangway</groupId>
      <artifactId>gangway-engine</artifactId>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <profiles>
    <profile>
      <!-- Writes the fixtures of the current format version, and replaces none unless it is told to. -->
      <id>fixtures</id>
      <properties>
        <fixtures.replace>false</fixtures.replace>
      </properties>
      <build>
        <plugins>
          <plugin>
            <groupId>org.codehaus.mojo</groupId>
            <artifactId>exec-maven-plugin</artifactId>
            <executions>
              <execution>
                <phase>test-compile</phase>
                <goals>
                  <goal>exec</goal>
                </goals>
                <configuration>
                  <executable>${java.home}/bin/java</executable>
                  <classpathScope>test</classpathScope>
                  <arguments>
                    <argument>-classpath</argument>
                    <classpath/>
                    <argument>io.gangway.compatibility.Generator</argument>
                    <argument>${fixtures.replace}</argument>
                  </arguments>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
