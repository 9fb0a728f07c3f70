package io.pgreflex.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.stream.Stream;
import picocli.CommandLine;

/** Runs commands on a config file, in this process. */
record InProcessCommands(Path config) {
  /** Checks the exit code, and returns all that was printed. */
  String run(int exitCode, String typed, String... arguments) {
    StringWriter output = new StringWriter();
    CommandLine line = Main.commandLine(arguments);
    line.setOut(new PrintWriter(output)).setErr(new PrintWriter(output));
    InputStream keyboard = System.in;
    System.setIn(new ByteArrayInputStream(typed.getBytes(UTF_8)));
    try {
      int actual =
          line.execute(
              Stream.concat(Stream.of(arguments), Stream.of("--config", config.toString()))
                  .toArray(String[]::new));
      assertThat(actual).as(output.toString()).isEqualTo(exitCode);
      return output.toString();
    } finally {
      System.setIn(keyboard);
    }
  }
}
