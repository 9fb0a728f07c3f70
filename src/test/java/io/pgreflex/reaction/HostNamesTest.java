package io.pgreflex.reaction;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.reaction.valkey.TestValkey;
import io.pgreflex.testkit.Samples;
import io.pgreflex.testkit.TestWebhook;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HostNamesTest {
  /** Sends one event to each reaction. Only a new JVM can be given a hosts file. */
  public static void main(String[] reactions) throws Exception {
    for (String keys : reactions) {
      Samples.write(keys, Samples.item(1, ""));
    }
  }

  @Test
  void theNamesOfContainersAndNamesThatAreNotAsciiAreReached(@TempDir Path folder)
      throws Exception {
    Path hosts =
        Files.writeString(folder.resolve("hosts"), "127.0.0.1 my_app app.1 xn--bcher-kva.test\n");
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-Djdk.net.hosts.file=" + hosts,
                "-Dvertx.disableDnsResolver=true",
                "-cp",
                System.getProperty("java.class.path"),
                getClass().getName()));
    try (TestWebhook hook = new TestWebhook();
        TestValkey valkey = new TestValkey()) {
      for (String name : List.of("my_app", "app.1", "b\\u00fccher.test")) {
        command.add("kind: http, baseUrl: \"%s\"".formatted(hook.url().replace("127.0.0.1", name)));
        command.add(
            "kind: valkey, stream: s, url: \"%s\""
                .formatted(valkey.url().replace("127.0.0.1", name)));
      }
      Process sender = new ProcessBuilder(command).redirectErrorStream(true).start();
      String output = new String(sender.getInputStream().readAllBytes(), UTF_8);

      assertThat(sender.waitFor()).as(output).isZero();
      assertThat(hook.received().stream().map(each -> each.header("host").replaceFirst(":.*", "")))
          .containsExactly("my_app", "app.1", "xn--bcher-kva.test");
      assertThat(valkey.run("XLEN", "s")).containsExactly("3");
    }
  }
}
