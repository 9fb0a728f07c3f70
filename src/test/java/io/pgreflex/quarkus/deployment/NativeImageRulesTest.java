package io.pgreflex.quarkus.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.event.Tuple;
import io.pgreflex.pipeline.Sink;
import io.pgreflex.testing.TestEvents;
import java.io.IOException;
import java.util.concurrent.Executor;
import org.jboss.jandex.Index;
import org.junit.jupiter.api.Test;

class NativeImageRulesTest {
  static final class WithThreads {
    static final Executor EXECUTOR = Runnable::run;
  }

  @Test
  void classesAreChosenByWhatTheyHold() throws IOException {
    Index index =
        Index.of(WithThreads.class, Tuple.class, TestEvents.class, Sink.class, String.class);
    NativeImageRules rules = new NativeImageRules(index);

    assertThat(rules.reflective())
        .contains(Tuple.class.getName())
        .doesNotContain("java.lang.String");
    assertThat(rules.withLiveState()).containsExactly(WithThreads.class.getName());
    assertThat(rules.services()).containsExactly(TestEvents.class.getName());
  }
}
