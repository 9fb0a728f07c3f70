<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>io.pgreflex</groupId>
  <artifactId>bench</artifactId>
  <version>0</version>
  <packaging>pom</packaging>
  <description>The benchmark. Its programs are built apart, so that none carries another's libraries.</description>

  <modules>
    <!-- The product is part of this build, so that nothing has to be installed. -->
    <module>../..</module>
    <module>handlers</module>
    <module>messaging</module>
    <module>application</module>
    <module>driver</module>
  </modules>

  <properties>
    <maven.compiler.release>17</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>

  <build>
    <sourceDirectory>../java</sourceDirectory>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-compiler-plugin</artifactId>
          <version>3.14.0</version>
          <configuration>
            <includes>
              <include>io/pgreflex/bench/Tally.java</include>
              <include>io/pgreflex/bench/${project.artifactId}/*.java</include>
            </includes>
          </configuration>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>

  <profiles>
    <!-- Flink is a large download, which only a run needs. -->
    <profile>
      <id>flink</id>
      <modules>
        <module>flink</module>
      </modules>
    </profile>
    <!-- JDK 17 sets the standard for warnings, as in the product's build. -->
    <profile>
      <id>lint</id>
      <activation>
        <jdk>17</jdk>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-compiler-plugin</artifactId>
            <configuration>
              <failOnWarning>true</failOnWarning>
              <compilerArgs>
                <arg>-XDcompilePolicy=simple</arg>
                <arg>--should-stop=ifError=FLOW</arg>
                <arg>-Xplugin:ErrorProne -Xep:MissingSummary:OFF</arg>
              </compilerArgs>
              <annotationProcessorPaths>
                <path>
                  <groupId>com.google.errorprone</groupId>
                  <artifactId>error_prone_core</artifactId>
                  <version>2.42.0</version>
                </path>
              </annotationProcessorPaths>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
