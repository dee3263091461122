<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.gangway</groupId>
    <artifactId>gangway-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>gangway-engine</artifactId>
  <description>The ordered, transactional key-value store.</description>

  <properties>
    <!-- On two cores, the default collector's own threads slow the simulations down. -->
    <argLine>-XX:+UseParallelGC</argLine>
    <api.package>io.gangway</api.package>
    <api.directory>io/gangway</api.directory>
    <mutation.skip>false</mutation.skip>
    <!-- Tests with one of these tags run only under the profile of the same name. -->
    <excludedGroups>long,real-faults,fuzz,soak,large</excludedGroups>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <!-- Jazzer would bring in older parts of JUnit, which cannot run with ours. -->
        <groupId>org.junit</groupId>
        <artifactId>junit-bom</artifactId>
        <version>5.14.5</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>io.gangway</groupId>
      <artifactId>gangway-io</artifactId>
    </dependency>
    <dependency>
      <groupId>io.gangway</groupId>
      <artifactId>gangway-wal</artifactId>
    </dependency>
    <dependency>
      <groupId>io.gangway</groupId>
      <artifactId>gangway-checkpoint</artifactId>
    </dependency>
    <dependency>
      <groupId>io.micrometer</groupId>
      <artifactId>micrometer-core</artifactId>
    </dependency>
    <dependency>
      <groupId>io.gangway</groupId>
      <artifactId>gangway-io</artifactId>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.code-intelligence</groupId>
      <artifactId>jazzer-junit</artifactId>
      <version>0.30.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.google.guava</groupId>
      <artifactId>guava-testlib</artifactId>
      <version>33.8.0-jre</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>test-jar</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>long</id>
      <properties>
        <groups>long</groups>
        <excludedGroups/>
      </properties>
    </profile>
    <profile>
      <id>real-faults</id>
      <properties>
        <groups>real-faults</groups>
        <excludedGroups/>
      </properties>
    </profile>
    <profile>
      <id>fuzz</id>
      <properties>
        <groups>fuzz</groups>
        <excludedGroups/>
      </properties>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-surefire-plugin</artifactId>
            <configuration>
              <!-- Jazzer fuzzes one target in a JVM. -->
              <reuseForks>false</reuseForks>
              <environmentVariables>
                <JAZZER_FUZZ>1</JAZZER_FUZZ>
              </environmentVariables>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
    <profile>
      <id>soak</id>
      <properties>
        <groups>soak</groups>
        <excludedGroups/>
      </properties>
    </profile>
    <profile>
      <id>large</id>
      <properties>
        <groups>large</groups>
        <excludedGroups/>
      </properties>
    </profile>
  </profiles>
</project>
