<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.federation</groupId>
    <artifactId>federation</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>federation-lab</artifactId>
  <description>Simulated members and the demo, real control planes, and the end-to-end tests</description>

  <dependencies>
    <dependency>
      <groupId>dev.federation</groupId>
      <artifactId>federation-api</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.federation</groupId>
      <artifactId>cluster-agent</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration>
          <runOrder>alphabetical</runOrder>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
