package io.pgreflex.quarkus.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.event.Tuple;
import io.pgreflex.host.config.HostConfig;
import io.pgreflex.host.run.Host;
import io.pgreflex.host.run.HostWaits;
import io.pgreflex.pipeline.FaultToleranceGuards;
import io.pgreflex.pipeline.Sink;
import io.pgreflex.testing.TestEvents;
import io.pgreflex.testkit.HostProcess;
import io.pgreflex.testkit.TestDatabase;
import io.pgreflex.testkit.TestPostgres;
import io.pgreflex.testkit.Unchecked;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import java.util.stream.Stream;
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
    assertThat(rules.withLiveState())
        .contains(WithThreads.class.getName())
        .doesNotContain(Tuple.class.getName());
    assertThat(rules.services()).containsExactly(TestEvents.class.getName());
  }

  /** Is loaded afresh, so that each class is initialised within the test. */
  public static final class ShortRun implements Consumer<Path> {
    @Override
    public void accept(Path config) {
      // As the first retry or time-out does.
      var unused = FaultToleranceGuards.create();
      try (Host host = Host.start(HostConfig.load(config, Map.of(), name -> name))) {
        if (!HostWaits.awaitHandled(host, Duration.ofMinutes(1))) {
          throw new AssertionError(host.unready());
        }
      }
    }
  }

  /**
   * GraalVM initialises all other classes as it builds, and refuses a thread that it finds then.
   */
  @Test
  @SuppressWarnings("unchecked")
  void eachClassThatMakesAThreadAsItIsInitialisedWaitsForRunTime() throws Exception {
    Set<String> makers = ConcurrentHashMap.newKeySet();
    InheritableThreadLocal<Boolean> hook =
        new InheritableThreadLocal<>() {
          @Override
          protected Boolean childValue(Boolean parent) {
            StackWalker.getInstance()
                .walk(
                    frames ->
                        frames
                            .filter(frame -> frame.getMethodName().equals("<clinit>"))
                            .findFirst())
                .ifPresent(frame -> makers.add(frame.getClassName()));
            return parent;
          }
        };
    URL[] path =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
            .map(entry -> Unchecked.get(Path.of(entry).toUri()::toURL))
            .toArray(URL[]::new);
    ClassLoader fresh = new URLClassLoader(path, ClassLoader.getPlatformClassLoader());
    try (TestDatabase database =
        TestPostgres.shared()
            .newDatabase()
            .sql("CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1)")) {
      String yaml =
          "sources: [{kind: postgres, id: s, dsn: '%s', tables: [t]}]\nreactions: [{kind: postgres-table, id: r, sources: [s], dsn: '%1$s', schema: kept}]"
              .formatted(database.dsn());
      Path config = HostProcess.folderWith(yaml).resolve("pgreflex.yaml");
      Consumer<Path> run =
          (Consumer<Path>) fresh.loadClass(ShortRun.class.getName()).getConstructor().newInstance();
      FutureTask<Object> task =
          new FutureTask<>(
              () -> {
                hook.set(true);
                run.accept(config);
              },
              true);
      Thread thread = new Thread(task);
      thread.setContextClassLoader(fresh);
      thread.start();
      task.get();
    }
    // GraalVM and Quarkus see to these.
    makers.removeIf(name -> name.matches("(java|jdk|sun|io.smallrye.common)\\..*"));

    Index index =
        Index.of(
            makers.stream()
                .map(name -> Unchecked.get(() -> Class.forName(name, false, fresh)))
                .toArray(Class<?>[]::new));
    assertThat(makers)
        .anyMatch(name -> name.contains("faulttolerance"))
        .isSubsetOf(new NativeImageRules(index).withLiveState());
  }
}
