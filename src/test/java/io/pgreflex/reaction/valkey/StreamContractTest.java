package io.pgreflex.reaction.valkey;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.ReactionContract;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class StreamContractTest extends ReactionContract {
  private final TestValkey valkey = new TestValkey();

  @AfterEach
  void stopValkey() {
    valkey.close();
  }

  @Test
  void aStreamShowsAGapAndThenEachBody() {
    rig.start(
        """
        sources: [{kind: postgres-notify, id: n, dsn: '${SOURCE}', channels: [c]}]
        reactions: [{kind: valkey, id: it, sources: [n], url: '%s', stream: s}]
        """
            .formatted(valkey.url()));
    rig.source.sql("NOTIFY c, 'é'");
    Eventually.holds(
        () ->
            assertThat(valkey.run("XRANGE", "s", "-", "+"))
                .containsSequence("from", "c", "operation", "GAP")
                .endsWith("from", "c", "operation", "INSERT", "value", "é"));
  }

  @Override
  protected String keys() {
    int relay =
        faults.relayTo("127.0.0.1", valkey.port(), (request, answer) -> request.contains("xadd"));
    return "kind: valkey, url: '%s', stream: items, maxLength: 1000, value: 'item {{after.id}}'"
        .formatted(valkey.url().replace(":" + valkey.port(), ":" + relay));
  }

  @Override
  protected List<Arrival> arrivals() {
    return Pattern.compile("event_id (\\S+) .*? item (\\d+)")
        .matcher(String.join(" ", valkey.run("XRANGE", "items", "-", "+")))
        .results()
        .map(entry -> new Arrival(Integer.parseInt(entry.group(2)), entry.group(1)))
        .toList();
  }
}
