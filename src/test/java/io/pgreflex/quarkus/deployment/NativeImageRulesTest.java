package io.pgreflex.quarkus.deployment;

import java.io.IOException;
import io.pgreflex.pipeline.Sink;
import org.junit.jupiter.api.Test;
import io.pgreflex.event.Tuple;
import static org.assertj.core.api.Assertions.assertThat;

import org.jboss.jandex.Index;
import java.util.concurrent.Executor;
import io.pgreflex.testing.TestEvents;

class NativeImageRulesTest {
  private static final class WithThreads {
 static final Executor EXECUTOR = Runnable::run;
}

  @Test
  void classesAreChosenByWhatTheyHold() throws IOException {
    Index index = Index.of(WithThreads.class, Tuple.class, TestEvents.class, Sink.class, String.class);
    NativeImageRules rules = new NativeImageRules(index);

    assertThat(rules.reflective()).contains(Tuple.class.getName()).doesNotContain("java.lang.String");
    assertThat(rules.withLiveState()).containsExactly(WithThreads.class.getName());
    assertThat(rules.services()).containsExactly(TestEvents.class.getName());
  }
}
