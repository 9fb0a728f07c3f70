package io.pgreflex.bench.flink;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Collectors;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.TableEnvironment;

/** Runs statements of Flink SQL on a cluster inside this process, until it is stopped. */
public final class FlinkMain {
  private FlinkMain() {}

  /** Takes a file of settings and a file of statements. */
  public static void main(String... arguments) throws Exception {
    Properties file = new Properties();
    try (var reader = Files.newBufferedReader(Path.of(arguments[0]))) {
      file.load(reader);
    }
    Map<String, String> settings =
        file.stringPropertyNames().stream()
            .collect(Collectors.toMap(name -> name, file::getProperty));
    TableEnvironment tables = TableEnvironment.create(Configuration.fromMap(settings));
    for (String statement : Files.readString(Path.of(arguments[1])).split(";\\s*\n", 0)) {
      tables.executeSql(statement).await();
    }
    System.exit(1);
  }
}
