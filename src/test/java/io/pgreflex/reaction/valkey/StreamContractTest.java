package io.pgreflex.reaction.valkey;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.ReactionContract;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class StreamContractTest extends ReactionContract {
  private final Valkey valkey = new Valkey();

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
    return "kind: valkey, url: '%s', stream: items, maxLength: 1000, value: 'item {{after.id}}'"
        .formatted(valkey.url());
  }

  @Override
  protected List<Integer> seen() {
    return valkey.run("XRANGE", "items", "-", "+").stream()
        .filter(line -> line.startsWith("item "))
        .map(line -> Integer.valueOf(line.substring("item ".length())))
        .toList();
  }
}
